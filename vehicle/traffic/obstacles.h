/* The space that the neighbours have taken or asked for, in metres from where this vehicle is. */
#pragma once

#include "core/geo/plane.h"
#include "core/mesh/swarm.h"

/* How far a new claim keeps from the others: 5 m between aircraft, and the rest for overshoot,
 * gusts and two GPS errors. */
#define SCENE_CLEARANCE_M 11.5

/* Below every pad. */
#define SCENE_BOTTOM_M (-128.0)

#define SCENE_HERE ((struct geo_offset){ 0 })

/* A line, drawn out between two heights. */
struct span {
    struct geo_offset from;
    struct geo_offset to;
    double low_m;
    double high_m;
};

enum obstacle_kind {
    OBSTACLE_MOVING,
    OBSTACLE_STANDING,
    OBSTACLE_BUSY,
    OBSTACLE_BLIND, /* where one that avoids nobody may be, or may come down */
    OBSTACLE_WISH,
};

struct obstacle {
    uint32_t vehicle_id;
    enum obstacle_kind kind;
    uint32_t priority; /* of the vehicle's wish, if it has one */
    struct span span;
};

struct scene {
    struct plane plane;
    struct obstacle obstacles[2 * MESH_MAX_SLOTS];
    size_t count;
};

#define FOR_EACH_OBSTACLE(each, scene)                                                             \
    for (const struct obstacle *(each) = (scene)->obstacles;                                       \
         (each) < (scene)->obstacles + (scene)->count; (each)++)

struct vehicle;

void scene_draw(struct scene *scene, const struct vehicle *vehicle);

/* From here to the claim's head. */
struct span scene_span(const struct scene *scene, const struct claim *claim);

/* INFINITY if one passes over the other. */
double span_gap_m(const struct span *a, const struct span *b);

/* Whether `way` comes within `clearance_m` of the obstacle. From too near, one that leads no nearer
 * than `start` is open. */
bool obstacle_bars(const struct obstacle *obstacle, const struct span *way,
                   const struct span *start, double clearance_m);

/* Where it begins. */
struct span span_start(struct span span);
