/* Rows in a vector of vectors, against the very same rows in C structs. */
#include "types.dc.h"
#include "vectors.dc.h"

#include <algorithm>

extern "C" {
#include "groups.h"
#include "report.h"
}

namespace
{

using Rows = std::vector<std::vector<float>>;

/* A vector as a copy has it. */
struct Words {
    const float *data, *end, *capacity;
};

struct Copying {
    Rows &rows;
    dc_root root;
    dc_options options;
    dc_mirror *mirror;
    float mark; /* that each row starts with on the device */
};

void mark_rows(Rows &rows, float mark)
{
    for (auto &row : rows)
        row[0] = mark;
}

/* Each run has new values, so that a stale copy can't pass. */
void change_rows(void *state)
{
    auto *c = static_cast<Copying *>(state);
    mark_rows(c->rows, ++c->mark);
}

void spoil_rows(void *state)
{
    mark_rows(static_cast<Copying *>(state)->rows, -1);
}

void to_device(void *state)
{
    auto *c = static_cast<Copying *>(state);
    check_dc(dc_to_device(c->root, &c->options, &c->mirror), "dc_to_device");
}

void to_host(void *state)
{
    check_dc(dc_to_host(static_cast<Copying *>(state)->mirror), "dc_to_host");
}

template <class T> std::vector<T> fetch(const void *from, size_t count)
{
    std::vector<T> values(count);
    settings.device->fetch(values.data(), from, count * sizeof(T));
    return values;
}

std::vector<Words> rows_on_device(const Copying &c)
{
    const void *root = dc_device_ptr(c.mirror);
    if (c.root.count == 1)
        return fetch<Words>(fetch<Words>(root, 1)[0].data, c.rows.size());
    std::vector<Words> rows;
    rows.reserve(c.rows.size());
    for (const Cable &cable : fetch<Cable>(root, c.rows.size()))
        rows.push_back({cable.values, cable.values + cable.count, cable.values + cable.count});
    return rows;
}

/* dc_from_device would be shorter, but its buffers would push the timed call's out of the cache. */
void check_copy(void *state)
{
    const auto *c = static_cast<Copying *>(state);
    const std::vector<Words> copies = rows_on_device(*c);
    const auto [low, high] = std::minmax_element(copies.begin(), copies.end(),
                                                 [](Words a, Words b) { return a.data < b.data; });
    const std::vector<float> values = fetch<float>(low->data, high->end - low->data);
    for (size_t i = 0; i < copies.size(); i++) {
        const float *first = values.data() + (copies[i].data - low->data);
        if (size_t(copies[i].end - copies[i].data) != c->rows[i].size() ||
            copies[i].capacity != copies[i].end || *first != c->mark ||
            !std::equal(c->rows[i].begin(), c->rows[i].end(), first))
            fail("row %zu differs between the host and the device", i);
    }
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
    const Trial sending{there, change_rows, to_device, check_and_release, &c, flags};
    const Trial returning{back, spoil_rows, to_host, check_copy, &c, flags};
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
    char number[32];
    spell_count(number, sizeof number, rows.size());
    for (int threads : {0, 1}) {
        Workload workload{};
        snprintf(workload.name, sizeof workload.name, "%s rows, %s", number,
                 threads ? "1 thread" : "all threads");
        dc_options options{};
        options.backend = settings.device->backend;
        options.threads = threads;
        const Times in_c = time_both_ways(
            workload, {rows, DC_ROOT(Cable, cables.data(), cables.size()), options, nullptr, 0},
            "dc_to_device, C structs", "dc_to_host, C structs");
        const Times in_cpp = time_both_ways(workload, {rows, dc::root(rows), options, nullptr, 0},
                                            "dc_to_device, vectors", "dc_to_host, vectors");
        report_value(in_c.there, NO_TARGET);
        report_ratio(in_cpp.there, &in_c.there, 1.2);
        report_value(in_c.back, NO_TARGET);
        report_ratio(in_cpp.back, &in_c.back, 1.2);
    }
}
