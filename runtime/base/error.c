#include "error.h"

#include <stdarg.h>
#include <string.h>

static _Thread_local char message[DCI_MESSAGE_BYTES];

void dc_set_last_error(const char *format, ...)
{
    char text[DCI_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
}

const char *dc_last_error(void)
{
    return message;
}

const char *dc_status_name(dc_status status)
{
#define NAME(constant) [constant] = #constant
    static const char *const names[] = {
        NAME(DC_OK),         NAME(DC_ERR_ARGUMENT), NAME(DC_ERR_NO_DEVICE), NAME(DC_ERR_CUDA),
        NAME(DC_ERR_MEMORY), NAME(DC_ERR_DATA),     NAME(DC_ERR_SHAPE),     NAME(DC_ERR_LIMIT),
        NAME(DC_ERR_IO),     NAME(DC_ERR_FORMAT),   NAME(DC_ERR_SCHEMA),    NAME(DC_ERR_MPI),
    };
    return (size_t)status < sizeof names / sizeof *names ? names[status] : "unknown status";
}
