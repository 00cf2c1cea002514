/* Pointers that are not followed can be set only once it is known what the copy will cover. */
#include "grow.h"

typedef struct {
    dice *dice;
    const style *style;
    survey survey;
    LIST(uintptr_t) loose; /* values that a DC_REF may equal */
} aimer;

/* In an extent, or at either end of it. */
static uintptr_t covered_address(aimer *a)
{
    const extent *e = *PICK(a->dice, a->survey.by_address);
    if (chance(a->dice, 50))
        return e->address + below(a->dice, e->size);
    return chance(a->dice, 50) ? e->address : e->address + e->size;
}

static uintptr_t nearby_address(aimer *a)
{
    uintptr_t address = covered_address(a);
    return address + below(a->dice, 33) - 16;
}

static void aim_loose(aimer *a, const slot *s)
{
    uintptr_t value = roll(a->dice);
    if (chance(a->dice, 50))
        value = chance(a->dice, 60) ? covered_address(a) : nearby_address(a);
    else if (chance(a->dice, 50))
        value = ONE_OF(a->dice, uintptr_t, 0, 0, 1, 16, 0xDEADBEEF, UINTPTR_MAX);
    space_write(a->survey.memory, s->address, POINTER, value - s->bias);
    if (!s->bias && !(any_marks(&a->survey, s->address, POINTER) & IN_PLAIN))
        PUSH(a->loose, value);
}

static void aim_reference(aimer *a, const slot *s)
{
    uintptr_t value = chance(a->dice, a->style->nulls) ? 0 : covered_address(a);
    if (a->loose.count && chance(a->dice, 15))
        value = *PICK(a->dice, a->loose);
    /* At such a seam it would hold together what has to be parted. */
    const block *before = block_ending_at(&a->survey, value);
    if (before && before->strained && !a->style->faults)
        value--;
    if (chance(a->dice, a->style->faults) && below(a->dice, a->style->budget / 50 + 1) == 0)
        value = nearby_address(a);
    space_write(a->survey.memory, s->address, POINTER, value);
}

/* Data that looks like a pointer, where an inactive member has one. */
static void plant_decoy(aimer *a, const tagged_union *u)
{
    if (u->member->type->size >= POINTER &&
        !(any_marks(&a->survey, u->address, POINTER) & (IN_SLOT | CONTROL)) &&
        u->active == u->member->type->member_count)
        space_write(a->survey.memory, u->address, POINTER, covered_address(a));
}

void aim_pointers(dice *d, const style *how, const graph *g, const space *memory)
{
    aimer a = {.dice = d, .style = how};
    take_survey(&a.survey, memory, g);
    EACH (const slot, s, a.survey.slots)
        if ((s->kind == SLOT_LOOSE || s->kind == SLOT_EMPTY) &&
            !(any_marks(&a.survey, s->address, POINTER) & CONTROL))
            aim_loose(&a, s);
    EACH (const slot, s, a.survey.slots)
        if (s->kind == SLOT_REF)
            aim_reference(&a, s);
    EACH (const tagged_union, u, a.survey.unions)
        plant_decoy(&a, u);
    free(a.loose.at);
    free_survey(&a.survey);
}
