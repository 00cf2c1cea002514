#include "format.h"

#include <xxhash.h>

_Static_assert(XXH_VERSION_NUMBER >= 800, "XXH3 gives other values before xxHash 0.8");

dci_section dci_image_section(const dci_image_header *header, dci_section_name name)
{
    uint64_t start = sizeof *header + header->schema_bytes;
    uint64_t extents = header->extent_rows * sizeof(dci_image_row);
    uint64_t slots = header->slot_count * sizeof(dci_image_row);
    uint64_t rest = header->image_bytes - dci_min(header->image_bytes, start + extents + slots);
    const uint64_t bytes[] = {header->flags & DCI_IMAGE_ABRIDGED ? rest : header->data_bytes,
                              extents, slots};
    dci_section section = {start, bytes[name]};
    for (dci_section_name before = DCI_DATA; before < name && before < DCI_SLOTS; before++)
        section.start += bytes[before];
    return section;
}

static int compare(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

int dci_compare_extents(dci_image_row a, dci_image_row b)
{
    int order = compare(dci_row_offset(a), dci_row_offset(b));
    order = order ? order : compare(dci_row_form(a), dci_row_form(b));
    order = order ? order
                  : compare(dci_row_flags(a) & DCI_ROW_COUNTED, dci_row_flags(b) & DCI_ROW_COUNTED);
    return order ? order : compare(dci_row_bytes(b), dci_row_bytes(a));
}

/* Both searches take steps that double until they have passed the row, and then bisect. */
size_t dci_seek_row(const dci_image_row *rows, size_t count, size_t near, uint64_t offset)
{
    size_t low = near, high = near;
    for (size_t step = 1; low && dci_row_offset(rows[low - 1]) >= offset; step *= 2) {
        high = low - 1;
        low -= dci_min(step, low);
    }
    for (size_t step = 1; high < count && dci_row_offset(rows[high]) < offset; step *= 2) {
        low = high + 1;
        high = dci_min(high + step, count);
    }
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (dci_row_offset(rows[middle]) < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t dci_seek_extent(const dci_image_row *rows, size_t count, size_t first, dci_image_row sought)
{
    size_t low = first, high = first;
    for (size_t step = 1; high < count && dci_compare_extents(rows[high], sought) < 0; step *= 2) {
        low = high + 1;
        high = dci_min(high + step, count);
    }
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (dci_compare_extents(rows[middle], sought) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint64_t dci_fingerprint(const void *schema, size_t bytes)
{
    return XXH3_64bits(schema, bytes);
}

uint64_t dci_part_checksum(const void *part, size_t bytes, uint64_t start)
{
    return XXH3_64bits_withSeed(part, bytes, start);
}

uint64_t dci_header_checksum(const dci_image_header *header)
{
    return XXH3_64bits(header, offsetof(dci_image_header, header_checksum));
}
