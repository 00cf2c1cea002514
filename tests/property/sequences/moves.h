/* What the calls have in common: moving one word, and working out the directions afterwards. */
#ifndef PROPERTY_SEQUENCES_MOVES_H
#define PROPERTY_SEQUENCES_MOVES_H

#include "foretell.h"
#include "reach.h"

bool is_pointer(const model *m, size_t w);
/* The word that the pointer in word `w` leads to on one side, followed or not, or 0. */
size_t target_of(const model *m, side where, size_t w);
/* Whether the host has changed a pointer or count since it last travelled. */
bool host_has_changed(const model *m, size_t w, const reach *host, const reach *travelled);

/* Whether word `w` is cut off, past a count, or linked only by a count that has travelled alone.
 * The manual gives it no direction. */
bool is_loosely_held(const model *m, const reach *travelled, size_t w);
/* Whether this side has changed an owner of rows, from which a row that is named takes its size. */
bool has_moved_tables(const model *m, side where);
/* Whether a kernel has put a pointer into a union that it has also cut off. No walk finds that. */
bool hides_switched_union(const model *m, const reach *device);

/* Sends a word with the host's value. Returns false if undecided. */
bool send_word(model *m, size_t w, const reach *host);
/* Brings a word back. Returns false if undecided. */
bool fetch_word(model *m, size_t w, bool surely);
/* Sends a word that may also stay as it is. Returns false if undecided. */
bool perhaps_send_word(model *m, size_t w, const reach *host);

/* Reserved room past the count keeps its contents while its extent is as before. Otherwise they
 * are undefined. */
void leave_room(model *m, size_t w, usage now);

bool same_usage(usage a, usage b);
/* Directions follow the pointers. If the host has changes yet to send, the runtime may go by them
 * or not. */
void redirect(model *m, const reach *travelled, const reach *host);
/* Until a cut has travelled, only a call that drops it is safe from what the host has freed. */
bool freed_too_early(const model *m);
/* Ends a send or a fetch, in which the words in `moved` have travelled. */
outcome finish_part(model *m, outcome verdict, const bool *moved, const reach *before,
                    const reach *after);
/* Ends a call that has changed the model, and returns `verdict`. */
outcome succeed(model *m, outcome verdict);

#endif
