/* The hints of DEEPCOPY_LOG: which flag would have made a call on a mirror faster. The thresholds
 * are where the flag's gain is well above its cost (docs/performance.md). A mirror gets each hint
 * once. */
#include "mirror.h"
#include "transfer/route.h"

enum { SEVERAL_CHUNKS = 16 << 20, MANY_BLOCKS = 1000, STEADY_CALLS = 3 };

/* False if the mirror has the flag, or has had its hint. */
static bool hint(dc_mirror *mirror, unsigned flag, const char *text)
{
    if ((mirror->device.options.flags | mirror->hints.given) & flag)
        return false;
    mirror->hints.given |= flag;
    dci_log_hint(text);
    return true;
}

void dci_give_hint(dc_mirror *mirror)
{
    const dc_stats stats = dc_get_stats(mirror);
    const uint64_t staged = dci_logged_bytes(DCI_LOG_STAGED),
                   packed = staged + dci_logged_bytes(DCI_LOG_PIPELINED) +
                            dci_logged_bytes(DCI_LOG_GATHERED);
    dci_hints *hints = &mirror->hints;
    if (stats.layouts != hints->layouts || stats.payload_bytes != hints->payload_bytes)
        *hints = (dci_hints){hints->given, stats.layouts, stats.payload_bytes, 0, 0};
    else if (packed >= DCI_WORTH_A_COPY)
        hints->large_transfers++;

    if (mirror->device.options.flags & DC_PIN)
        return;
    if (staged >= SEVERAL_CHUNKS &&
        hint(mirror, DC_PIPELINE, "DC_PIPELINE would pack one chunk while another travels"))
        return;
    if (hints->updates >= STEADY_CALLS && stats.blocks >= MANY_BLOCKS &&
        hint(mirror, DC_FIXED_SHAPE,
             "if the host's pointers and counts don't change, DC_FIXED_SHAPE would skip the walk"))
        return;
    if (packed && hints->large_transfers >= STEADY_CALLS && !mirror->has_no_host &&
        dci_is_worth_going_direct(&mirror->device.options, stats.payload_bytes, stats.blocks / 8))
        (void)hint(mirror, DC_PIN,
                   "if the host's pointers and counts don't change, DC_PIN would skip the packing");
}
