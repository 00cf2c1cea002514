/* "How do I fill a __device__ pointer from C, and get its values back?"
 * The CUDA side is in device.cu; this file is plain C. */
#include "device.h"
#include "sample.h"

enum { COUNT = 5 };

int main(void)
{
    unsigned short values[COUNT] = {2, 3, 5, 7, 11};
    unsigned short squares[COUNT] = {0};

    send_values(values, COUNT);
    square_values(COUNT);
    fetch_values(squares, COUNT);
    release_values();

    for (int i = 0; i < COUNT; i++) {
        printf("%d squared is %d\n", values[i], squares[i]);
        EXPECT(squares[i] == values[i] * values[i]);
    }
    return 0;
}
