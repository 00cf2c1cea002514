#include "findings.h"
#include "quote.h"

#include <inttypes.h>

static void print_string(const char *before, const char *text)
{
    printf("%s", before);
    print_quoted(text, strlen(text));
}

static void print_size(const char *name, uint64_t value)
{
    printf(",\n  \"%s\": %" PRIu64, name, value);
}

static void print_sizes(const findings *f)
{
    const dci_image_header *h = &f->image.header;
    print_size("version", h->version);
    print_size("image_bytes", h->image_bytes);
    print_size("root_count", h->root_count);
    print_size("root_size", h->root_size);
    print_size("data_bytes", h->data_bytes);
    print_size("scratch_bytes", h->scratch_bytes);
    print_size("pointers", h->slot_count);
    if (!f->error) {
        print_size("omitted_bytes", omitted_bytes(f));
        print_size("payload_bytes", f->scan.payload);
        print_size("blocks", f->scan.blocks);
    }
    printf(",\n  \"fingerprint\": \"%016" PRIx64 "\"", h->fingerprint);
}

static void print_member(const dci_listed_member *member)
{
    print_string("\n      {\"name\": ", member->name);
    printf(", \"offset\": %" PRIu64 ", \"size\": %" PRIu64, member->offset, member->size);
    if (member->type == DCI_NO_TYPE)
        printf(", \"type\": null");
    else
        printf(", \"type\": %" PRIu64, member->type);
    print_string(", \"words\": ", member->words);
    printf("}");
}

static void print_types(const dci_listing *listing)
{
    if (listing->type_count)
        print_string(",\n  \"root\": ", listing->types->name);
    else
        printf(",\n  \"root\": null");
    printf(",\n  \"types\": [");
    for (size_t i = 0; i < listing->type_count; i++) {
        const dci_listed_type *type = &listing->types[i];
        print_string(i ? ",\n    {\"kind\": " : "\n    {\"kind\": ", type->kind);
        print_string(", \"name\": ", type->name);
        printf(", \"size\": %" PRIu64 ", \"align\": %" PRIu64 ", \"members\": [", type->size,
               type->align);
        for (size_t m = 0; m < type->member_count; m++) {
            printf("%s", m ? "," : "");
            print_member(&type->members[m]);
        }
        printf("]}");
    }
    printf("]");
}

void print_json(const findings *f)
{
    print_string("{\n  \"file\": ", f->path);
    printf(",\n  \"ok\": %s", f->error ? "false" : "true");
    printf(",\n  \"checksum_ok\": %s", f->scan.checksum_holds ? "true" : "false");
    if (f->error)
        print_string(",\n  \"error\": ", f->error);
    if (f->has_header)
        print_sizes(f);
    if (f->has_types)
        print_types(&f->listing);
    printf("\n}\n");
}
