/* The header is checked first, since it gives the size of all else. The schema and the excerpts are
 * read on request, and scan.c takes the rest. */
#include "reader.h"

#include "base/error.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file is read, not mapped, since a mapping of one that shrinks would kill the process. */
int dci_read_image(const dci_image *image, uint64_t start, size_t bytes, void *out)
{
    if (image->memory) {
        memcpy(out, image->memory + start, bytes);
        return 0;
    }
    for (size_t done = 0; done < bytes;) {
        ssize_t got = pread(image->file, (char *)out + done, bytes - done, (off_t)(start + done));
        if (got > 0)
            done += (size_t)got;
        else if (got == 0)
            return DCI_CUT_SHORT;
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

dc_status dci_check_read(const dci_image *image, int error)
{
    if (error == DCI_CUT_SHORT)
        return DCI_FAIL(DC_ERR_FORMAT, "%s was truncated while it was read", image->name);
    if (error)
        return DCI_FAIL(DC_ERR_IO, "can't read %s: %s", image->name, strerror(error));
    return DC_OK;
}

/* The fields that every version keeps in their places. */
static dc_status check_identity(const dci_image *image, uint64_t length)
{
    const dci_image_header *h = &image->header;
    const char *name = image->name;
    if (!length)
        return DCI_FAIL(DC_ERR_FORMAT, "%s is empty", name);
    if (memcmp(h->magic, DCI_IMAGE_MAGIC, dci_min(length, sizeof h->magic)) != 0)
        return DCI_FAIL(DC_ERR_FORMAT, "%s is not a deepcopy image: its magic number is wrong",
                        name);
    if (length < sizeof *h)
        return DCI_FAIL(DC_ERR_FORMAT, "%s is truncated: its %" PRIu64 " bytes are no whole header",
                        name, length);
    if (h->byte_order == __builtin_bswap32(DCI_IMAGE_BYTE_ORDER))
        return DCI_FAIL(DC_ERR_FORMAT, "%s was written with another byte order", name);
    if (h->byte_order != DCI_IMAGE_BYTE_ORDER)
        return DCI_FAIL(DC_ERR_FORMAT, "%s is damaged: its byte order mark is wrong", name);
    if (!h->version || h->version > DCI_IMAGE_VERSION)
        return DCI_FAIL(DC_ERR_FORMAT,
                        "%s has format version %" PRIu32 ", and this library reads up to %d: %s",
                        name, h->version, DCI_IMAGE_VERSION,
                        h->version ? "it is newer, or damaged" : "it is damaged");
    if (h->pointer_bytes != sizeof(void *))
        return DCI_FAIL(DC_ERR_FORMAT, "%s has a pointer size of %" PRIu32 " bytes, not %zu", name,
                        h->pointer_bytes, sizeof(void *));
    return DC_OK;
}

/* What is wrong with a header that has the right checksum, or NULL. */
static const char *header_fault(const dci_image_header *h)
{
    if (h->flags & ~(uint32_t)(DCI_IMAGE_ROOT_SHARED | DCI_IMAGE_ABRIDGED))
        return "it has unknown flags";
    if (!h->schema_bytes || h->schema_bytes > DCI_IMAGE_MAX_SCHEMA ||
        h->schema_bytes % DCI_IMAGE_SCHEMA_UNIT)
        return "its schema has an impossible size";
    if (h->data_bytes > DCI_IMAGE_MAX_BYTES || h->data_bytes % DCI_IMAGE_DATA_UNIT ||
        h->scratch_bytes > DCI_IMAGE_MAX_BYTES - h->data_bytes)
        return "its data or scratch has an impossible size";
    /* Extents may overlap, so the data sets no limit to their number. */
    if (h->extent_rows > (h->version == 1 ? h->data_bytes : DCI_IMAGE_MAX_BYTES) ||
        h->slot_count > (h->data_bytes + h->scratch_bytes) / sizeof(void *))
        return "it has more extents or slots than its data could hold";
    dci_section last = dci_image_section(h, DCI_SLOTS);
    if (last.start + last.bytes != h->image_bytes)
        return "its sections don't add up to its size";
    if (h->align < DCI_IMAGE_LEAST_ALIGN || h->align > DCI_IMAGE_MAX_ALIGN ||
        h->align & (h->align - 1))
        return "its alignment is impossible";
    uint64_t root_bytes;
    if (h->root_count > INT64_MAX || h->root_offset > h->data_bytes ||
        __builtin_mul_overflow(h->root_count, h->root_size, &root_bytes) ||
        root_bytes > h->data_bytes - h->root_offset || (h->data_bytes && !h->root_count))
        return "its root does not lie in its data";
    return NULL;
}

static dc_status read_header(dci_image *image, uint64_t length)
{
    dci_image_header *h = &image->header;
    const char *name = image->name;
    DCI_TRY(dci_check_read(image, dci_read_image(image, 0, dci_min(length, sizeof *h), h)));
    DCI_TRY(check_identity(image, length));
    if (h->header_checksum != dci_header_checksum(h))
        return DCI_FAIL(DC_ERR_FORMAT, "%s is damaged: its header fails the checksum", name);
    if (length != h->image_bytes)
        return DCI_FAIL(DC_ERR_FORMAT, "%s is %s: it has %" PRIu64 " bytes instead of %" PRIu64,
                        name, length < h->image_bytes ? "truncated" : "too long", length,
                        h->image_bytes);
    const char *fault = header_fault(h);
    return fault ? DCI_FAIL(DC_ERR_FORMAT, "%s is damaged: %s", name, fault) : DC_OK;
}

dc_status dci_open_image(dci_image *image, const void *memory, size_t bytes)
{
    *image = (dci_image){.name = "the image", .memory = memory, .file = -1};
    if (!memory && bytes)
        return DCI_FAIL(DC_ERR_ARGUMENT, "the image is NULL, with %zu bytes", bytes);
    return read_header(image, bytes);
}

dc_status dci_open_image_file(dci_image *image, const char *path)
{
    *image = (dci_image){.name = path, .file = -1};
    if (!path)
        return DCI_FAIL(DC_ERR_ARGUMENT, "the path is NULL");
    /* O_NONBLOCK, so that a pipe is refused rather than waited for. */
    image->file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat about;
    if (image->file < 0 || fstat(image->file, &about) != 0)
        return DCI_FAIL(DC_ERR_IO, "can't open %s: %s", path, strerror(errno));
    if (!S_ISREG(about.st_mode))
        return DCI_FAIL(DC_ERR_IO, "can't read %s: it is %s", path,
                        S_ISDIR(about.st_mode) ? "a directory" : "not a regular file");
    return read_header(image, (uint64_t)about.st_size);
}

void dci_close_image(dci_image *image)
{
    if (image->file >= 0)
        (void)close(image->file);
    dci_free(image->schema);
    DCI_FREE(&image->excerpts);
}

dc_status dci_read_schema(dci_image *image)
{
    size_t bytes = image->header.schema_bytes;
    image->schema = dci_allocate(bytes);
    if (!image->schema)
        return DCI_NO_MEMORY();
    DCI_TRY(
        dci_check_read(image, dci_read_image(image, sizeof image->header, bytes, image->schema)));
    if (dci_fingerprint(image->schema, bytes) != image->header.fingerprint)
        return DCI_FAIL(DC_ERR_FORMAT, "%s is damaged: its schema fails the checksum", image->name);
    return DC_OK;
}

static dc_status refuse_excerpts(const dci_image *image, const char *fault)
{
    return DCI_FAIL(DC_ERR_FORMAT, "%s is damaged: its excerpts %s", image->name, fault);
}

static dc_status add_excerpts(dci_image *image, const dci_image_row *rows, size_t count)
{
    dci_excerpts *excerpts = &image->excerpts;
    uint64_t data = image->header.data_bytes;
    for (const dci_image_row *row = rows; row < rows + count; row++) {
        uint64_t offset = dci_row_offset(*row);
        if (dci_row_flags(*row))
            return refuse_excerpts(image, "have unknown flags");
        if (offset >= data || !row->value || row->value > data - offset)
            return refuse_excerpts(image, "do not lie in the data");
        if ((offset | row->value) % DCI_IMAGE_DATA_UNIT)
            return refuse_excerpts(image, "are misaligned");
        if (excerpts->count && offset <= DCI_LAST(excerpts)->offset + DCI_LAST(excerpts)->bytes)
            return refuse_excerpts(image, "are out of order");
        if (!dci_add_excerpt(excerpts, offset, row->value))
            return DCI_NO_MEMORY();
    }
    return DC_OK;
}

static dc_status read_table(dci_image *image, dci_section section)
{
    enum { BATCH = 256 };
    dci_image_row rows[BATCH];
    if (section.bytes < sizeof *rows)
        return refuse_excerpts(image, "are missing");
    DCI_TRY(dci_check_read(image, dci_read_image(image, section.start, sizeof *rows, rows)));
    if (rows->offset_and_flags || rows->value >= section.bytes / sizeof *rows)
        return refuse_excerpts(image, "have an impossible number");
    image->table_bytes = (rows->value + 1) * sizeof *rows;
    for (uint64_t at = sizeof *rows; at < image->table_bytes; at += sizeof rows) {
        size_t bytes = dci_min(image->table_bytes - at, sizeof rows);
        DCI_TRY(dci_check_read(image, dci_read_image(image, section.start + at, bytes, rows)));
        DCI_TRY(add_excerpts(image, rows, bytes / sizeof *rows));
    }
    return DC_OK;
}

dc_status dci_read_excerpts(dci_image *image)
{
    const dci_image_header *h = &image->header;
    if (!(h->flags & DCI_IMAGE_ABRIDGED))
        return dci_add_excerpt(&image->excerpts, 0, h->data_bytes) ? DC_OK : DCI_NO_MEMORY();
    dci_section section = dci_image_section(h, DCI_DATA);
    DCI_TRY(read_table(image, section));
    if (image->table_bytes + dci_excerpts_bytes(&image->excerpts) != section.bytes)
        return refuse_excerpts(image, "don't add up to its size");
    const dci_excerpt *s = dci_excerpt_after(&image->excerpts, h->root_offset);
    if (!s || s->offset > h->root_offset ||
        h->root_offset + h->root_count * h->root_size > s->offset + s->bytes)
        return refuse_excerpts(image, "leave out some of its root");
    return DC_OK;
}
