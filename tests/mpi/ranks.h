/* What the cases share. Every rank runs every case. */
#ifndef RANKS_H
#define RANKS_H

#include "specimens.dc.h"

#include <deepcopy/mpi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define REQUIRE(condition) ((condition) ? (void)0 : give_up(#condition, __FILE__, __LINE__))
#define FAILS(call, status, text) REQUIRE((call) == (status) && strstr(dc_last_error(), text))

enum { RANKS = 3, DEPTH = 4, WIDTH = 5000 };

extern int rank;

/* Too large for MPI to send without waiting for the receiver. */
typedef struct {
    Net net;
    Layer layers[DEPTH];
    int weights[DEPTH][WIDTH];
} model;

void start_mpi(int *argc, char ***argv, int wanted_threads);
_Noreturn void give_up(const char *condition, const char *file, int line);
/* Returns when all ranks have finished it. */
void run_case(void (*test)(void));

/* Valid until the thread's next one. */
dc_root net_of(int seed);
dc_root bad_net(void);
/* An empty root, except on the rank `from`. */
dc_root net_from(int from, int seed);
/* Checks that it is the net of this seed, and frees it. */
void use_up(dc_graph *graph, int seed);
/* For a net that came with a malloc flag. Under DC_MALLOC_BLOCKS too, each layer has its own. */
void free_net(Net *net, void (*release)(void *));
/* A net doesn't fit in these. */
extern const dc_options small;
/* From rank 0 to rank 1, one copy that arrives and one that the receiver refuses. */
void succeed_and_fail(int tag);

void test_sends(void);
void test_exchanges(void);
void test_broadcasts(void);
void test_spare_room(void);
void test_other_messages(void);
void test_log(void);
void test_threads(void);
void test_large(void);

#endif
