/* dcinspect: says what an image holds and whether it is whole, without the program's headers. */
#include "base/parallel.h"
#include "findings.h"
#include "select.h"

#include <getopt.h>
#include <sys/stat.h>

enum { SUCCEEDED, FAILED, BAD_USAGE };

static const char usage[] =
    "Usage: dcinspect [--json] FILE\n"
    "       dcinspect FILE --get PATH [--npy OUT]\n"
    "Prints the types and sizes in a deepcopy image and whether its checksum holds, or its "
    "values.\n"
    "\n"
    "  --json      print one JSON object instead of text\n"
    "  --get PATH  print the values at a path, such as 'cells[*].mass', as JSON\n"
    "  --npy OUT   write those values to a file for numpy.load instead\n"
    "  --help      print this text\n"
    "  --version   print the version\n"
    "\n"
    "Exits with 1 if the image is damaged or can't be read, or the path gives no such values,\n"
    "and with 2 for bad usage.\n";

/* Goes as far as the image allows. */
static dc_status inspect(findings *f)
{
    dci_image *image = &f->image;
    DCI_TRY(dci_open_image_file(image, f->path));
    f->has_header = true;
    DCI_TRY(dci_read_schema(image));
    DCI_TRY(dci_read_listing(&f->listing, image->schema, image->header.schema_bytes, f->path));
    f->has_types = true;
    DCI_TRY(dci_read_excerpts(image));
    f->scan.team = dci_team_size(0);
    return dci_scan_image(image, &f->scan);
}

/* `error` is NULL if all has gone well so far. */
static int finish(const char *error)
{
    if (fflush(stdout) != 0 || ferror(stdout)) {
        perror("dcinspect: can't write the report");
        return FAILED;
    }
    if (error)
        (void)fprintf(stderr, "dcinspect: %s\n", error);
    return error ? FAILED : SUCCEEDED;
}

static int report(const char *path, bool json)
{
    findings f = {.path = path};
    f.error = inspect(&f) ? dc_last_error() : NULL;
    (json ? print_json : print_text)(&f);
    dci_listing_free(&f.listing);
    dci_close_image(&f.image);
    return finish(f.error);
}

static dc_status read_values(dci_image *image, const char *file, dci_stored *stored)
{
    DCI_TRY(dci_open_image_file(image, file));
    if (image->header.version == 1)
        return DCI_FAIL(DC_ERR_FORMAT,
                        "%s has format version 1, which does not say what its extents are: load it "
                        "and save it again",
                        file);
    if (image->header.data_bytes > dci_memory_limit())
        return DCI_FAIL(DC_ERR_LIMIT, "%s holds more data than fits in memory", file);
    DCI_TRY(dci_read_schema(image));
    DCI_TRY(dci_read_stored_schema(stored, image));
    DCI_TRY(dci_read_excerpts(image));
    return dci_read_stored_data(stored, image, dci_team_size(0));
}

static bool are_one_file(const char *first, const char *second)
{
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

/* `npy` may be NULL. */
static int get(const char *file, const char *path, const char *npy)
{
    if (npy && are_one_file(file, npy))
        return finish("--npy would overwrite the image itself");
    dci_image image;
    dci_stored stored = {0};
    dc_status status = read_values(&image, file, &stored);
    if (!status)
        status = npy ? write_npy(&stored, &image.header, path, npy)
                     : print_values(&stored, &image.header, path);
    dci_stored_free(&stored);
    dci_close_image(&image);
    return finish(status ? dc_last_error() : NULL);
}

static int misused(void)
{
    (void)fputs(usage, stderr);
    return BAD_USAGE;
}

int main(int argc, char **argv)
{
    static const struct option options[] = {
        {"json", no_argument, NULL, 'j'},      {"get", required_argument, NULL, 'g'},
        {"npy", required_argument, NULL, 'n'}, {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},   {NULL, 0, NULL, 0}};
    bool json = false;
    const char *path = NULL, *npy = NULL;
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == '?')
            return misused();
        if (option == 'h' || option == 'V')
            return fputs(option == 'h' ? usage : "dcinspect " VERSION "\n", stdout) < 0;
        json |= option == 'j';
        path = option == 'g' ? optarg : path;
        npy = option == 'n' ? optarg : npy;
    }
    if (optind + 1 != argc || (npy && !path))
        return misused();
    return path ? get(argv[optind], path, npy) : report(argv[optind], json);
}
