/* What device.cu offers to C. */
#ifndef DEVICE_H
#define DEVICE_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Copies the values to the GPU, and points the __device__ variable d_Ptr at them. */
void send_values(const unsigned short *values, size_t count);
void square_values(size_t count);
void fetch_values(unsigned short *values, size_t count);
void release_values(void);

#ifdef __cplusplus
}
#endif

#endif
