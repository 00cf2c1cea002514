#include <deepcopy/deepcopy.h>

int dc_version(void)
{
    return DC_VERSION;
}
