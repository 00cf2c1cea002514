/* How time and host memory grow with the size of a copy. */
#include "calls.h"
#include "groups.h"
#include "process.h"
#include "report.h"

#define PIPELINE_STAGING (64 * MIB)
#define TENFOLD_TARGET 12

typedef struct {
    Result time;
    Result peak;   /* of host memory */
    Result beyond; /* the peak, less the staging */
    Result allowance;
} Cost;

static Result mebibytes(const Workload *workload, const char *method, double bytes)
{
    return result_of_value(workload->name, method, bytes / (double)MIB, "MiB");
}

/* The run that warms up starts with nothing cached, so it is the one to show the peak. */
static Cost find_cost(Workload *workload, unsigned flags, const char *method)
{
    Call call = call_with(workload, flags, 0);
    Trial trial = to_device_trial(&call, method);
    dc_trim();
    double peak = (double)peak_growth(trial.run, &call);
    dc_stats stats = dc_get_stats(call.mirror);
    trial.check(&call);
    trial.flags = TRIAL_SLOW | TRIAL_PHASES;

    if (settings.device->backend == DC_BACKEND_HOST)
        peak -= (double)stats.arena_bytes;
    double staging = (double)(flags & DC_PIPELINE ? PIPELINE_STAGING : stats.bytes_to_device);
    double allowance = 48.0 * (double)workload->extents + 0.05 * (double)workload->payload;
    Cost cost = {measure(workload, &trial), mebibytes(workload, "peak host memory", peak),
                 mebibytes(workload, "beyond staging", peak > staging ? peak - staging : 0),
                 mebibytes(workload, "(48 B an extent + 5%)", allowance)};
    return cost;
}

static Result as_tenth(Result result)
{
    snprintf(result.method, sizeof result.method, "a tenth the size");
    return result;
}

static void run_tenfold(Shape shape, Placement placement)
{
    Workload small = build_workload(shape, placement);
    Cost base = find_cost(&small, 0, "dc_to_device");
    report_value(base.time, NO_TARGET);
    report_value(base.peak, NO_TARGET);
    report_ratio(base.beyond, &base.allowance, 1);

    shape.items *= 10;
    shape.planes *= 10;
    Workload large = build_workload(shape, placement);
    Cost cost = find_cost(&large, 0, "dc_to_device");
    Result base_time = as_tenth(base.time), base_peak = as_tenth(base.peak);
    report_ratio(cost.time, &base_time, TENFOLD_TARGET);
    report_ratio(cost.peak, &base_peak, TENFOLD_TARGET);
    report_ratio(cost.beyond, &cost.allowance, 1);
}

static void run_scaling(Shape shape)
{
    settings.device->start(false);
    /* What any first call costs, such as its threads' stacks, would flatter the ratios. */
    Workload primer = build_workload(subset_of(shape, shape.items / 4), IN_ORDER);
    Call call = call_with(&primer, 0, 0);
    Trial trial = to_device_trial(&call, "");
    time_once(&trial, NULL);

    run_tenfold(shape, IN_ORDER);
    run_tenfold(shape, SHUFFLED);
    run_tenfold(shape, MANY_HEAPS);
}

void run_scale_rows(void)
{
    run_scaling(grid_shape(1, sized(MIB), 32));
}

void run_scale_nodes(void)
{
    run_scaling((Shape){SHAPE_TREE, .items = sized(MIB)});
}

void run_huge(void)
{
    settings.device->start(false);
    Shape shape = grid_shape(1, settings.quick ? 16 : 256, sized(64 * MIB));
    /* The host backend would need as much again for its arena. */
    if (settings.device->backend == DC_BACKEND_HOST && !settings.quick)
        shape.items /= 8;
    Workload workload = build_workload(shape, ON_HUGE_PAGES);
    Cost cost = find_cost(&workload, DC_PIPELINE, "dc_to_device, pipeline");
    snprintf(cost.time.note, sizeof cost.time.note, "%.1f GB/s, from rows that ask for huge pages",
             (double)workload.payload / cost.time.median / 1e6);
    report_value(cost.time, NO_TARGET);
    report_value(cost.peak, NO_TARGET);
    report_ratio(cost.beyond, &cost.allowance, 1);
}
