/* Rows in a vector of vectors, against the very same rows in C structs. */
#include "types.dc.h"
#include "vectors.dc.h"

#include <algorithm>
#include <cstring>

extern "C" {
#include "groups.h"
#include "report.h"
}

namespace
{

using Rows = std::vector<std::vector<float>>;

struct Copying {
    const Rows &rows;
    dc_root root;
    dc_options options;
    dc_mirror *mirror;
};

void to_device(void *state)
{
    auto *c = static_cast<Copying *>(state);
    check_dc(dc_to_device(c->root, &c->options, &c->mirror), "dc_to_device");
}

void to_host(void *state)
{
    check_dc(dc_to_host(static_cast<Copying *>(state)->mirror), "dc_to_host");
}

bool has_rows(const Cable *cables, const Rows &rows)
{
    return std::equal(rows.begin(), rows.end(), cables, [](const auto &row, const Cable &cable) {
        return std::equal(row.begin(), row.end(), cable.values, cable.values + cable.count);
    });
}

void check_copy(void *state)
{
    const auto *c = static_cast<Copying *>(state);
    dc_root root = c->root;
    root.first = dc_device_ptr(c->mirror);
    dc_graph *graph;
    check_dc(dc_from_device(root, &c->options, &graph), "dc_from_device");
    const void *copy = dc_graph_root(graph);
    if (root.count == 1 ? *static_cast<const Rows *>(copy) != c->rows
                        : !has_rows(static_cast<const Cable *>(copy), c->rows))
        fail("the rows on the device differ from the host's");
    dc_graph_free(graph);
}

void check_and_release(void *state)
{
    check_copy(state);
    dc_release(static_cast<Copying *>(state)->mirror);
}

struct Times {
    Result there, back;
};

Times time_both_ways(const Workload &workload, Copying c, const char *there, const char *back)
{
    const unsigned flags = TRIAL_WARM_UP | TRIAL_PHASES;
    const Trial sending{there, nullptr, to_device, check_and_release, &c, flags};
    const Trial returning{back, nullptr, to_host, check_copy, &c, flags};
    Times times;
    times.there = measure(&workload, &sending);
    to_device(&c);
    times.back = measure(&workload, &returning);
    dc_release(c.mirror);
    return times;
}

} // namespace

void run_vectors(void)
{
    settings.device->start(false);
    Rows rows(sized(MIB));
    std::vector<Cable> cables(rows.size());
    for (size_t i = 0; i < rows.size(); i++) {
        rows[i].assign(8 + i * 7 % 17, float(i));
        cables[i] = {int(rows[i].size()), rows[i].data()};
    }
    for (int threads : {0, 1}) {
        Workload workload{};
        snprintf(workload.name, sizeof workload.name, "%zu rows, %s", rows.size(),
                 threads ? "1 thread" : "all threads");
        dc_options options{};
        options.backend = settings.device->backend;
        options.threads = threads;
        const Times in_c = time_both_ways(
            workload, {rows, DC_ROOT(Cable, cables.data(), cables.size()), options, nullptr},
            "dc_to_device, C structs", "dc_to_host, C structs");
        const Times in_cpp = time_both_ways(workload, {rows, dc::root(rows), options, nullptr},
                                            "dc_to_device, vectors", "dc_to_host, vectors");
        report_value(in_c.there, NO_TARGET);
        report_ratio(in_cpp.there, &in_c.there, 1.2);
        report_value(in_c.back, NO_TARGET);
        report_ratio(in_cpp.back, &in_c.back, 1.2);
    }
}
