/* The structs that the benchmark copies. */
#ifndef BENCH_TYPES_H
#define BENCH_TYPES_H

#include <deepcopy/annotate.h>

typedef struct {
    int planes, rows, width;
    float ***cells DC_COUNT(planes, rows, width);
} Grid;

/* Laid out as an int2, but needs no CUDA header. */
typedef struct {
    int x __attribute__((aligned(8)));
    int y;
} Point;

typedef struct {
    int count;
    Point *points DC_COUNT(count);
} Polygon;

typedef struct TreeNode {
    struct TreeNode *left DC_ONE;
    struct TreeNode *right DC_ONE;
    long key;
    double value;
} TreeNode;

typedef struct ListNode {
    struct ListNode *next DC_ONE;
    double value;
} ListNode;

typedef struct {
    int count;
    float *values DC_COUNT(count);
} Cable;

typedef struct {
    float position[3], velocity[3];
    double energy;
} Particle;

typedef struct {
    long count;
    Particle *particles DC_COUNT(count);
} Swarm;

/* Later forms of some of the above, for DC_CONVERT. */
typedef struct {
    double position[3];
    double heat DC_WAS(energy);
    float charge, velocity[3];
} LaterParticle;

typedef struct {
    LaterParticle *particles DC_COUNT(count);
    long count;
} LaterSwarm;

typedef struct {
    Point *points DC_COUNT(corners);
    long corners DC_WAS(count);
    int colour;
} LaterPolygon;

/* The host changes the first three members at each step. The rest is the device's. */
typedef struct {
    double dt;
    int events;
    float *inbox DC_COUNT(events);
    int side, cable_count, cell_count, particle_count;
    Cable *cables DC_COUNT(cable_count) DC_RESIDENT;
    double *cube DC_COUNT(cell_count) DC_RESIDENT;
    Particle *particles DC_COUNT(particle_count) DC_RESIDENT;
} Simulation;

#endif
