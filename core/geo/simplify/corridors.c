/* The router cannot hold the outlines, so these routes are found on a grid of cells. */
#include "core/geo/simplify/corridors.h"

#include <stdlib.h>

#include "core/base/memory.h"
#include "core/geo/simplify/cost_queue.h"

enum { CELLS_ACROSS = 400, CELL_COUNT = CELLS_ACROSS * CELLS_ACROSS };

/* The room that a route should have on each side, so that the router can turn in it. */
static const double ROOM_M = MARGIN_ZONE_TURN_M + 3;

/* How much further a route will go to avoid a metre that is blocked, or one that is narrow. */
static const double BLOCKED_COST = 50;
static const double NARROW_COST = 10;

/* Without a fence, a route may have to go round the outside of everything. */
static const double BORDER_M = 50;

enum layer { DRAWN, FLOWN, LAYER_COUNT };

struct cell {
    double room_m[LAYER_COUNT]; /* to the nearest edge, up to the grid's reach */
    double cost;                /* of the best route from home; 0 until one is found */
    size_t towards_home;
    bool is_anchored;
};

struct grid {
    struct geo_offset origin;
    double cell_m;
    double reach_m;
    struct cell *cells;
};

static size_t line_at(const struct grid *grid, double from_origin_m)
{
    return (size_t)fmin(fmax(round(from_origin_m / grid->cell_m), 0), CELLS_ACROSS - 1);
}

static size_t cell_at(const struct grid *grid, struct geo_offset spot)
{
    return line_at(grid, spot.north_m - grid->origin.north_m) * CELLS_ACROSS +
           line_at(grid, spot.east_m - grid->origin.east_m);
}

static struct geo_offset centre_of(const struct grid *grid, size_t cell)
{
    size_t row = cell / CELLS_ACROSS;

    return (struct geo_offset){ grid->origin.north_m + (double)row * grid->cell_m,
                                grid->origin.east_m +
                                    (double)(cell % CELLS_ACROSS) * grid->cell_m };
}

/* Marks the cells near the edge that lies `radius_m` from a short segment. */
static void mark_piece(struct grid *grid, enum layer layer, const struct geo_offset ends[2],
                       double radius_m)
{
    const struct box box = box_round(ends, 2, radius_m + grid->reach_m);
    size_t first = cell_at(grid, box.least);
    size_t last = cell_at(grid, box.most);

    for (size_t row = first / CELLS_ACROSS; row <= last / CELLS_ACROSS; row++) {
        for (size_t column = first % CELLS_ACROSS; column <= last % CELLS_ACROSS; column++) {
            size_t cell = row * CELLS_ACROSS + column;
            double room_m = fabs(
                plane_distance_to_segment_m(centre_of(grid, cell), ends[0], ends[1]) - radius_m);
            double *least_m = &grid->cells[cell].room_m[layer];
            *least_m = room_m < *least_m ? room_m : *least_m;
        }
    }
}

static void mark_zone(struct grid *grid, enum layer layer, const struct zone *zone,
                      const struct geo_point *places, const struct plane *plane)
{
    for (size_t i = 0; i < zone->corner_count; i++) {
        struct geo_offset a = plane_project(plane, places[i]);
        struct geo_offset b = plane_project(plane, places[(i + 1) % zone->corner_count]);
        int count = (int)fmin(plane_distance_m(a, b) / (4 * grid->reach_m), CELLS_ACROSS) + 1;
        for (int piece = 0; piece < count; piece++) {
            const struct geo_offset ends[] = { plane_along(a, b, (double)piece / count),
                                               plane_along(a, b, (piece + 1.0) / count) };
            mark_piece(grid, layer, ends, zone->radius_m);
        }
    }
}

static struct grid lay_grid(const struct worth *worth, const struct outlines *outlines)
{
    struct box box = worth->ground;

    if (isinf(box.most.north_m)) {
        box = BOX_EMPTY;
        for (size_t i = 0; i < outlines->count; i++) {
            box = box_with(box_with(box, outlines->list[i].box.least), outlines->list[i].box.most);
        }
        box = box_round((struct geo_offset[]){ box.least, box.most }, 2, BORDER_M);
    }
    struct geo_offset size = plane_between(box.least, box.most);
    double cell_m = fmax(fmax(size.north_m, size.east_m) / (CELLS_ACROSS - 1), 2);
    struct grid grid = { box.least, cell_m, fmax(ROOM_M, cell_m),
                         memory_new(CELL_COUNT, sizeof *grid.cells) };

    for (size_t i = 0; i < CELL_COUNT; i++) {
        grid.cells[i].room_m[DRAWN] = grid.cells[i].room_m[FLOWN] = grid.reach_m;
    }
    return grid;
}

/* Whether the flown zones leave the cell less room than a route needs and the outlines do. */
static bool is_blocked(const struct cell *cell)
{
    return cell->room_m[FLOWN] < fmin(cell->room_m[DRAWN] - 0.5, ROOM_M);
}

static void reach_neighbours(struct grid *grid, size_t from, struct cost_queue *queue)
{
    /* With less room than this, a step could cross an edge. */
    double least_room_m = fmax(0.75 * grid->cell_m, ZONE_MARGIN_M);

    for (int i = 0; i < 9; i++) {
        int north = i / 3 - 1;
        int east = i % 3 - 1;
        long row = (long)(from / CELLS_ACROSS) + north;
        long column = (long)(from % CELLS_ACROSS) + east;
        if (row < 0 || row >= CELLS_ACROSS || column < 0 || column >= CELLS_ACROSS) {
            continue;
        }
        size_t to = (size_t)(row * CELLS_ACROSS + column);
        struct cell *cell = &grid->cells[to];
        double cost = grid->cells[from].cost +
                      (north && east ? M_SQRT2 : 1) * (is_blocked(cell) ? BLOCKED_COST : 1) *
                          (1 + NARROW_COST * (1 - cell->room_m[DRAWN] / grid->reach_m));
        if (cell->room_m[DRAWN] >= least_room_m && (cell->cost == 0 || cost < cell->cost)) {
            cell->cost = cost;
            cell->towards_home = from;
            cost_queue_add(queue, (struct cost_queue_entry){ cost, to, 0 });
        }
    }
}

/* Dijkstra's algorithm. */
static void find_routes(struct grid *grid, size_t home)
{
    struct cost_queue queue = { 0 };
    struct cost_queue_entry entry = { 1, home, 0 };

    grid->cells[home].cost = entry.cost;
    grid->cells[home].is_anchored = true;
    do {
        if (entry.cost == grid->cells[entry.first].cost) {
            reach_neighbours(grid, entry.first, &queue);
        }
    } while (cost_queue_take(&queue, &entry));
    free(queue.entries);
}

static void anchor_route(struct grid *grid, size_t at, double height_m, struct worth *worth)
{
    for (; grid->cells[at].cost > 0 && !grid->cells[at].is_anchored;
         at = grid->cells[at].towards_home) {
        struct cell *cell = &grid->cells[at];
        cell->is_anchored = true;
        if (is_blocked(cell)) {
            worth_add(worth, (struct anchor){ centre_of(grid, at), height_m,
                                              fmin(cell->room_m[DRAWN] - 0.5, ROOM_M),
                                              WORTH_OF_A_POINT_M2 });
        }
    }
}

bool corridors_anchor(struct worth *worth, const struct outlines *outlines,
                      const struct zones *flown, double height_m, struct geo_offset home,
                      const struct geo_offset *targets, size_t target_count)
{
    struct grid grid = lay_grid(worth, outlines);
    size_t former_count = worth->count;

    for (size_t i = 0; i < outlines->count; i++) {
        const struct outline *outline = &outlines->list[i];
        if (zone_reaches(&outline->zone, height_m) && boxes_meet(&outline->box, &worth->ground)) {
            mark_zone(&grid, DRAWN, &outline->zone, outline->places, &outlines->plane);
        }
    }
    FOR_EACH_ZONE (zone, flown) {
        if (zone_reaches(zone, height_m)) {
            mark_zone(&grid, FLOWN, zone, flown->places + zone->first_corner, &outlines->plane);
        }
    }
    find_routes(&grid, cell_at(&grid, home));
    for (size_t i = 0; i < target_count; i++) {
        anchor_route(&grid, cell_at(&grid, targets[i]), height_m, worth);
    }
    free(grid.cells);
    worth_sort(worth);
    return worth->count > former_count;
}
