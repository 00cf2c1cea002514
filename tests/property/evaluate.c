#include "evaluate.h"

static int64_t load(const scope *s, uintptr_t address, size_t size, bool is_signed)
{
    for (size_t i = 0; s->marks && i < size; i++)
        *space_at(s->marks, address + i, 1) |= s->mark;
    uint64_t value = space_read(s->memory, address, size);
    uint64_t sign = is_signed && size ? (uint64_t)1 << (8 * size - 1) : 0;
    return (int64_t)((value ^ sign) - sign);
}

static int64_t load_integer(const scope *s, uintptr_t address, const type *t)
{
    return load(s, address, t->size, t->is_signed);
}

static int64_t load_element(const scope *s, const member *m, int64_t index)
{
    uintptr_t first = (uintptr_t)load(s, s->holder + m->offset, POINTER, false);
    return load_integer(s, first + (size_t)index * m->type->size, m->type);
}

int64_t evaluate(const scope *s, const expression *e)
{
    int64_t left = e->left ? evaluate(s, e->left) : 0;
    int64_t right = e->right ? evaluate(s, e->right) : 0;
    switch (e->operation) {
    case OP_CONSTANT:
    case OP_CONTEXT:
        return e->value;
    case OP_INDEX:
        return s->index[e->value];
    case OP_MEMBER:
    case OP_SELF:
        return load_integer(s, s->holder + e->member->offset, e->member->type);
    case OP_UP:
        return load_integer(s, s->owner + e->member->offset, e->member->type);
    case OP_ELEMENT:
        return load_element(s, e->member, left);
    case OP_IT:
        return load(s, s->it, (size_t)e->value, false);
    case OP_IT_KEY:
    case OP_KEY_AT_IT:
        return load(s, s->it, 1, true);
    case OP_ADD:
        return left + right;
    case OP_SUBTRACT:
        return left - right;
    case OP_MULTIPLY:
        return left * right;
    case OP_AND:
        return left & right;
    case OP_EQUAL:
        return left == right;
    case OP_BELOW:
        return left < right;
    }
    abort();
}

demand evaluate_level(const scope *s, const level *l)
{
    demand d = {.first = l->first ? evaluate(s, l->first) : 0};
    d.count = l->count && l->word != UNTIL ? evaluate(s, l->count) : 1;
    d.capacity = l->capacity ? evaluate(s, l->capacity) : d.count;
    d.valid = d.count >= 0 && d.count <= d.capacity;
    return d;
}

const type *evaluate_type(const scope *s, const member *m)
{
    for (const choice *c = m->choices; c < m->choices + m->choice_count; c++)
        if (evaluate(s, c->test))
            return c->type;
    return m->must_choose ? NULL : m->type;
}

int64_t evaluate_length(const scope *s, const level *l)
{
    return l->word == FLEXIBLE ? evaluate(s, l->count) : l->length;
}
