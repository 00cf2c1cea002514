/* Runs the generated expressions. An expression reads the source, finds a DC_UP and reports a fault
 * by calling back through its dc_scope. A callback that has no answer leaves with longjmp. */
#include "walker.h"

#include <setjmp.h>

typedef struct {
    dc_scope scope;
    dci_walker *w;
    const dci_path *path;
    const dci_expression *expression;
    bool quiet;
    jmp_buf escape;
} evaluation;

/* The bytes at `at`, if they lie within the `known_bytes` at `known`. */
static bool within(uintptr_t at, size_t bytes, uintptr_t known, size_t known_bytes)
{
    return at >= known && bytes <= known_bytes && at - known <= known_bytes - bytes;
}

/* A view that has only some members can't serve a read, since a pointer may lead to any of them. */
static bool has_whole_view(const dci_walker *w, const dci_shape *shape)
{
    return !w->request->guide || !dci_is_seen_in_part(shape);
}

bool dci_see(dci_walker *w, const dci_path *path, uintptr_t at, size_t bytes, const char **view)
{
    *view = (const char *)at;
    if (!w->source)
        return true;
    for (const dci_frame *frame = path->frame; frame; frame = dci_outer(frame)) {
        uintptr_t start = (uintptr_t)frame->base.address;
        if (within(at, bytes, start, frame->shape->type->head_bytes) &&
            has_whole_view(w, frame->shape)) {
            *view = frame->view + (at - start);
            return true;
        }
    }
    const dci_task *task = w->task;
    if (task && within(at, bytes, task->at, task->count * task->form->size) &&
        has_whole_view(w, task->form->shape)) {
        *view = task->view + (at - task->at);
        return true;
    }
    return dci_accept(w, path, w->source->see(w->source, at, bytes, view), at, bytes);
}

/* Expressions mostly read the same member again, or the next element of an array. The pool rounds
 * sizes up to 16, so the latest read may have room for that element. */
static bool joins_earlier_read(dci_reads *reads, uintptr_t at, const char *view, size_t bytes,
                               size_t count, size_t stride)
{
    enum { LOOK_BACK = 4 };
    for (size_t i = reads->count - dci_min(reads->count, LOOK_BACK); i < reads->count; i++) {
        dci_read *old = &reads->data[i];
        if (old->count != count || (count > 1 && old->stride != stride))
            continue;
        if (within(at, bytes, old->at, old->bytes))
            return true;
        if (count == 1 && old->at + old->bytes == at &&
            old->bytes + bytes <= dci_round_up(old->bytes, 16)) {
            memcpy(old->values + old->bytes, view, bytes);
            old->bytes += bytes;
            return true;
        }
    }
    return false;
}

void dci_keep_read(dci_walker *w, uintptr_t at, const char *view, size_t bytes, size_t count,
                   size_t stride)
{
    enum { MOST_BYTES = 1 << 15 };
    dci_guide *guide = w->request->guide;
    if (!w->keeps_reads)
        return;
    if (guide) {
        if (guide->hear(guide, (dci_range){at, at + bytes}))
            guide->pending_reads++;
        else
            (void)dci_walk_no_memory(w);
        return;
    }
    for (; count > 1 && stride > UINT32_MAX; count--, at += stride, view += stride)
        dci_keep_read(w, at, view, bytes, 1, 0);
    for (; bytes > MOST_BYTES; bytes -= MOST_BYTES, at += MOST_BYTES, view += MOST_BYTES)
        dci_keep_read(w, at, view, MOST_BYTES, 1, 0);
    if (!bytes || joins_earlier_read(&w->own.reads, at, view, bytes, count, stride))
        return;
    assert(count <= UINT16_MAX);
    char *values = dci_pool_take(&w->own.values, count * bytes);
    if (!values || !DCI_PUSH(&w->own.reads, (dci_read){at, values, (uint32_t)stride,
                                                       (uint16_t)count, (uint16_t)bytes})) {
        (void)dci_walk_no_memory(w);
        return;
    }
    /* With a constant size, memcpy is one instruction. */
    if (bytes == 4) {
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++)
            memcpy(values + i * 4, view + i * stride, 4);
    } else if (bytes == 8) {
        for (size_t i = 0; i < count; i++)
            memcpy(values + i * 8, view + i * stride, 8);
    } else {
        for (size_t i = 0; i < count; i++)
            memcpy(values + i * bytes, view + i * stride, bytes);
    }
}

static const void *see(dc_scope *scope, const void *address, size_t bytes)
{
    evaluation *e = (evaluation *)scope;
    dci_source *source = e->w->source;
    const char *view =
        source && source->see_behind ? source->see_behind(source, (uintptr_t)address, bytes) : NULL;
    /* An empty row's pointer is NULL in a copy, but it does not end its list. */
    if (!view && e->w->seeks_end && source && source->see_nulled && bytes == sizeof(void *))
        view = source->see_nulled(source, (uintptr_t)address);
    if (!view && !dci_see(e->w, e->path, (uintptr_t)address, bytes, &view))
        longjmp(e->escape, 1);
    dci_keep_read(e->w, (uintptr_t)address, view, bytes, 1, 0);
    return view;
}

static const void *pass(dc_scope *scope, const void *address)
{
    evaluation *e = (evaluation *)scope;
    dci_source *source = e->w->source;
    const char *view = address;
    /* What the function reads can't be seen. If it gets the struct itself, it may be any of that.
     */
    for (const dci_frame *frame = e->path->frame; frame; frame = dci_outer(frame))
        if (frame->base.address == address)
            dci_keep_read(e->w, (uintptr_t)address, frame->view, frame->shape->type->head_bytes, 1,
                          0);
    if (!source || !address || source->pass(source, (uintptr_t)address, &view) == DCI_YES)
        return view;
    (void)dci_walk_fail(e->w, e->path, source->refusal, "`%s` hands a function %p, %s",
                        e->expression->text, address, source->reason);
    longjmp(e->escape, 1);
}

static void fail(dc_scope *scope, dc_fault fault)
{
    static const char *const causes[] = {
        [DC_FAULT_OVERFLOW] = "overflows 64 bits",
        [DC_FAULT_DIVISION] = "divides by zero",
        [DC_FAULT_NULL] = "reads through a NULL pointer",
        [DC_FAULT_CONTEXT] = "uses DC_CONTEXT, but options->context is NULL",
        [DC_FAULT_CONTAINER] =
            "is no size: this std::vector is destroyed, overwritten or uninitialized",
        [DC_FAULT_INDEX] = "reads past the end of a container",
    };
    evaluation *e = (evaluation *)scope;
    if (!e->quiet)
        (void)dci_walk_fail(e->w, e->path,
                            fault == DC_FAULT_CONTEXT ? DC_ERR_ARGUMENT : DC_ERR_DATA, "`%s` %s",
                            e->expression->text, causes[fault]);
    longjmp(e->escape, 1);
}

/* The nearest such struct from `frame` upward, or 0. `frame` is `top` or lies outward of it. */
static uintptr_t nearest(const dci_frame *frame, const dci_frame *top, unsigned up_id)
{
    for (; frame; frame = dci_outer(frame))
        if (frame->shape->type->up_id == up_id)
            return (uintptr_t)frame->base.address;
    for (const dci_ancestor *a = top->ancestors; a; a = a->next)
        if (a->up_id == up_id)
            return a->address;
    return 0;
}

enum { KEY_ANCESTOR = 1, KEY_ANSWER };

/* A member that is reached in several ways must find the same struct above it each time. */
static bool agrees(evaluation *e, unsigned up_id, uintptr_t found, const char *name)
{
    const dci_path *path = e->path;
    uintptr_t member = (uintptr_t)path->frame->base.address + path->field->offset;
    uint64_t *earlier = dci_table_place(&e->w->walk->ups, DCI_KEY(KEY_ANSWER, member, up_id));
    if (!earlier)
        return dci_walk_no_memory(e->w);
    if (*earlier && *earlier != found)
        return dci_walk_fail(e->w, path, DC_ERR_DATA,
                             "DC_UP(%s) is ambiguous: two ways from the root give two, %p and %p",
                             name, (void *)*earlier, (void *)found);
    *earlier = found;
    return true;
}

static const void *up(dc_scope *scope, unsigned up_id, unsigned depth, const char *name)
{
    evaluation *e = (evaluation *)scope;
    const dci_frame *top = e->path->frame, *above = dci_outer(top);
    for (unsigned i = 0; above && i < depth; i++)
        above = dci_outer(above);
    uintptr_t found = nearest(above, top, up_id);
    bool compare = e->w->walk->every_path && e->w->request->goal == DCI_FIND_ALL;
    if (!found)
        (void)dci_walk_fail(e->w, e->path, DC_ERR_DATA,
                            "DC_UP(%s) finds no %s on the way from the root", name, name);
    if (!found || (compare && !agrees(e, up_id, found, name)))
        longjmp(e->escape, 1);
    return (const void *)found;
}

static bool run(dci_walker *w, const dci_path *path, const dci_expression *expression, uintptr_t it,
                bool quiet, int64_t *value)
{
    evaluation e;
    e.scope = (dc_scope){.frame = &path->frame->base,
                         .it = (const void *)it,
                         .context = w->request->options->context,
                         .see = see,
                         .pass = pass,
                         .up = up,
                         .fail = fail};
    memcpy(e.scope.index, path->index, sizeof e.scope.index);
    e.w = w;
    e.path = path;
    e.expression = expression;
    e.quiet = quiet;
    if (setjmp(e.escape))
        return false;
    *value = path->frame->shape->type->evaluate(&e.scope, expression->id);
    return true;
}

static int64_t read_member(dci_walker *w, const dci_frame *frame, const dci_expression *member)
{
    dci_keep_read(w, (uintptr_t)frame->base.address + member->offset, frame->view + member->offset,
                  member->size, 1, 0);
    return dci_read_member(frame->view, member);
}

static bool evaluate(dci_walker *w, const dci_path *path, const dci_expression *expression,
                     bool quiet, int64_t *value)
{
    if (expression->traits & DC_TRAIT_MEMBER) {
        *value = read_member(w, path->frame, expression);
        if (*value >= 0 || expression->traits & DC_TRAIT_SIGNED)
            return true;
    }
    return run(w, path, expression, 0, quiet, value);
}

bool dci_evaluate(dci_walker *w, const dci_path *path, const dci_expression *expression,
                  int64_t *value)
{
    return evaluate(w, path, expression, false, value);
}

bool dci_try_evaluate(dci_walker *w, const dci_path *path, const dci_expression *expression,
                      int64_t *value)
{
    bool done = evaluate(w, path, expression, true, value);
    w->missed = false;
    return done;
}

bool dci_test(dci_walker *w, const dci_path *path, const dci_expression *test, uintptr_t it,
              bool *holds)
{
    int64_t value;
    if (test->traits & DC_TRAIT_MEMBER)
        value = read_member(w, path->frame, test);
    else if (!run(w, path, test, it, false, &value))
        return false;
    *holds = value != 0;
    return true;
}

/* With every_path, equal lists are one list, so that comparing pointers compares them. */
static const dci_ancestor *link_ancestor(dci_walker *w, dci_ancestor link)
{
    for (const dci_ancestor *a = w->last_ancestors; a; a = a->next)
        if (a->up_id == link.up_id && a->address == link.address && a->next == link.next)
            return a;
    const dci_key key = {{KEY_ANCESTOR, link.up_id, link.address, (uintptr_t)link.next}};
    uint64_t known = dci_table_get(&w->walk->ups, &key);
    if (known)
        return (const dci_ancestor *)known;
    const dci_ancestor *made = dci_pool_copy(&w->own.pool, &link, sizeof link);
    if (!made || !w->walk->every_path)
        return made;
    uint64_t *entry = dci_table_place(&w->walk->ups, &key);
    if (!entry)
        return NULL;
    *entry = (uintptr_t)made;
    return made;
}

bool dci_ancestors_for(dci_walker *w, const dci_frame *frame, const dci_shape *shape,
                       const dci_ancestor **ancestors)
{
    *ancestors = NULL;
    if (!frame || !dci_needs_ancestors(shape))
        return true;
    for (const unsigned *id = shape->type->ups; *id; id++) {
        uintptr_t address = nearest(frame, frame, *id);
        if (!address)
            continue;
        *ancestors = link_ancestor(w, (dci_ancestor){*id, address, *ancestors});
        if (!*ancestors)
            return dci_walk_no_memory(w);
    }
    w->last_ancestors = *ancestors;
    return true;
}
