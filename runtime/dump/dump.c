/* dc_dump: what dc_to_device would copy. It needs no device. */
#include "base/error.h"
#include "base/log.h"
#include "base/options.h"
#include "report.h"

#include <errno.h>

static dc_status print(const dci_report *report, dc_dump_format format, FILE *out)
{
    errno = 0;
    if (!(format == DC_DUMP_DOT ? dci_print_dot : dci_print_text)(report, out))
        return DCI_NO_MEMORY();
    if (fflush(out) != 0 || ferror(out))
        return DCI_FAIL(DC_ERR_IO, "can't write the dump: %s", strerror(errno ? errno : EIO));
    return DC_OK;
}

static dc_status dump(dc_root root, const dc_options *options, dc_dump_format format, FILE *out)
{
    if (!out)
        return DCI_FAIL(DC_ERR_ARGUMENT, "dc_dump: `out` is NULL");
    if (format != DC_DUMP_TEXT && format != DC_DUMP_DOT)
        return DCI_FAIL(DC_ERR_ARGUMENT, "dc_dump: %d is no dc_dump_format", (int)format);
    dci_options resolved;
    dci_catalog catalog;
    DCI_TRY(dci_resolve_root(&root));
    DCI_TRY(dci_resolve_options(options, &resolved));
    DCI_TRY(dci_catalog_build(&catalog, &root, 1, DCI_DIRECTED));
    dci_request request = {.catalog = &catalog,
                           .roots = &root,
                           .root_count = 1,
                           .options = &resolved,
                           .scratch_limit = UINT64_MAX};
    dci_report report;
    dc_status status = dci_make_report(&report, request, format == DC_DUMP_DOT);
    if (!status)
        status = print(&report, format, out);
    dci_report_free(&report);
    dci_catalog_free(&catalog);
    return status;
}

dc_status dc_dump(dc_root root, const dc_options *options, dc_dump_format format, FILE *out)
{
    return DCI_LOGGED(root.type, NULL, dump(root, options, format, out));
}
