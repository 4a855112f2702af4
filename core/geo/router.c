#include "core/geo/router.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"

/* ArduCopter's return to launch goes round a circle by the same hexagon, so it finds a route
 * wherever we do. */
enum { CIRCLE_NODES = ZONE_CIRCLE_TURNS };

/* A corner has at most two nodes, which is one more than ArduCopter gives it. */
enum { MAX_NODES = ZONES_MAX_TURNS + ZONES_MAX_CORNERS };
_Static_assert(MAX_NODES < UINT8_MAX, "a node's number is a byte, here and in ArduCopter");

enum {
    VIEW_CACHE_SLOTS = 1 << 14,
    ROUTE_CACHE_SLOTS = 1 << 16,
    ESCAPE_BEARINGS = 32,
    NO_NODE = -1
};

static const double LONGEST_ESCAPE_M = 5000;

/* The nodes that can be reached from a place in a straight line. */
struct view {
    bool is_known;
    bool is_allowed;
    struct geo_point place;
    struct geo_offset spot; /* the place, or else the nearest allowed spot; NAN if none */
    size_t node_count;
    uint8_t nodes[MAX_NODES];
};

struct cached_route {
    struct geo_point ends[2];
    struct route_size route;
};

/* The length of the shortest path from one node to another, and the next node on that path. */
struct link {
    float length_m;
    uint8_t next;
};

struct router {
    struct zones zones; /* only the zones that reach the router's height */
    struct margins margins;
    struct geo_offset nodes[MAX_NODES];
    size_t node_count;
    struct link links[MAX_NODES][MAX_NODES];
    struct view views[VIEW_CACHE_SLOTS];
    struct cached_route cached_routes[ROUTE_CACHE_SLOTS];
};

static double edge_distance_m(const struct router *router, struct geo_offset spot)
{
    double least_m = INFINITY;

    FOR_EACH_ZONE (zone, &router->zones) {
        least_m = fmin(least_m, zone_edge_distance_m(&router->zones, zone, spot));
    }
    return least_m;
}

static bool clears_edges(const struct geo_offset *corners, size_t count, struct geo_offset from,
                         struct geo_offset to, double margin_m)
{
    double beside = margin_m * plane_distance_m(from, to);
    struct geo_offset last = corners[count - 1];

    for (size_t i = 0; i < count; last = corners[i++]) {
        double last_side = plane_turn(from, to, last);
        double side = plane_turn(from, to, corners[i]);
        bool is_off_the_line =
            (last_side > beside && side > beside) || (last_side < -beside && side < -beside);
        if (!is_off_the_line && plane_gap_m(from, to, last, corners[i]) < margin_m) {
            return false;
        }
    }
    return true;
}

/* Both ends must be on the allowed side of every zone. */
static bool is_clear(const struct router *router, struct geo_offset from, struct geo_offset to,
                     double margin_m)
{
    FOR_EACH_ZONE (zone, &router->zones) {
        const struct geo_offset *corners = router->zones.corners + zone->first_corner;
        if (zone->radius_m == 0 && !clears_edges(corners, zone->corner_count, from, to, margin_m)) {
            return false;
        }
        if (zone->radius_m > 0 && !zone->is_fence &&
            plane_distance_to_segment_m(corners[0], from, to) < zone->radius_m + margin_m) {
            return false;
        }
    }
    return true;
}

/* Adds nodes at the corners of a polygon of `count` sides that is circumscribed round an arc. */
static void add_arc(struct router *router, struct geo_offset centre, double radius_m,
                    double from_rad, double sweep_rad, int count)
{
    double step_rad = sweep_rad / count;

    for (int i = 0; i < count; i++) {
        struct geo_offset node =
            plane_moved(centre, from_rad + (i + 0.5) * step_rad, radius_m / cos(step_rad / 2));
        if (edge_distance_m(router, node) >= router->margins.edge_m) {
            router->nodes[router->node_count++] = node;
        }
    }
}

static void add_polygon_nodes(struct router *router, const struct zone *zone)
{
    for (size_t i = 0; i < zone->corner_count; i++) {
        struct zone_corner corner = zone_corner_at(&router->zones, zone, i);
        if (corner.juts_out) {
            add_arc(router, router->zones.corners[zone->first_corner + i], router->margins.turn_m,
                    corner.facing_rad, corner.turn_rad, fabs(corner.turn_rad) > 0.6 * M_PI ? 2 : 1);
        }
    }
}

static void link_visible_nodes(struct router *router)
{
    for (size_t a = 0; a < router->node_count; a++) {
        router->links[a][a] = (struct link){ 0, (uint8_t)a };
        for (size_t b = 0; b < a; b++) {
            float length_m =
                is_clear(router, router->nodes[a], router->nodes[b], router->margins.edge_m)
                    ? (float)plane_distance_m(router->nodes[a], router->nodes[b])
                    : INFINITY;
            router->links[a][b] = (struct link){ length_m, (uint8_t)b };
            router->links[b][a] = (struct link){ length_m, (uint8_t)a };
        }
    }
}

/* The Floyd-Warshall algorithm. It ignores gains that are only rounding error, which would add a
 * turn to a straight line. */
static void link_shortest_paths(struct router *router)
{
    const float worth_a_turn_m = 0.01F;

    for (size_t via = 0; via < router->node_count; via++) {
        for (size_t a = 0; a < router->node_count; a++) {
            struct link first = router->links[a][via];
            for (size_t b = 0; b < router->node_count && isfinite(first.length_m); b++) {
                struct link rest = router->links[via][b];
                if (first.length_m + rest.length_m + worth_a_turn_m <
                    router->links[a][b].length_m) {
                    router->links[a][b] =
                        (struct link){ first.length_m + rest.length_m, first.next };
                }
            }
        }
    }
}

struct router *router_new(const struct zones *zones, double height_m)
{
    /* Turns are further from the zones than straight legs are, so that a vehicle can cut the
     * corner. */
    return router_with_margins(zones, height_m,
                               (struct margins){ ZONE_MARGIN_M, MARGIN_ZONE_TURN_M });
}

struct router *router_with_margins(const struct zones *zones, double height_m,
                                   struct margins margins)
{
    struct zones reaching = *zones;

    reaching.count = 0;
    FOR_EACH_ZONE (zone, zones) {
        if (zone_reaches(zone, height_m)) {
            reaching.list[reaching.count++] = *zone;
        }
    }
    if (reaching.count == 0) {
        return NULL;
    }
    struct router *router = memory_new(1, sizeof *router);
    router->zones = reaching;
    router->margins = margins;
    FOR_EACH_ZONE (zone, &reaching) {
        if (zone->radius_m == 0) {
            add_polygon_nodes(router, zone);
        } else if (!zone->is_fence) {
            add_arc(router, zones->corners[zone->first_corner],
                    zone->radius_m + router->margins.turn_m, 0, 2 * M_PI, CIRCLE_NODES);
        }
    }
    link_visible_nodes(router);
    link_shortest_paths(router);
    return router;
}

void router_free(struct router *router)
{
    free(router);
}

/* A vehicle that is only inside the margin must not leave it by crossing a forbidden area. */
static struct geo_offset nearest_allowed_spot(const struct router *router, struct geo_offset from)
{
    double edge_distance_here_m = edge_distance_m(router, from);
    double distance_m = router->margins.edge_m + 0.5 - edge_distance_here_m;

    while (distance_m < LONGEST_ESCAPE_M) {
        for (int i = 0; i < ESCAPE_BEARINGS; i++) {
            struct geo_offset spot = plane_moved(from, 2 * M_PI * i / ESCAPE_BEARINGS, distance_m);
            if (edge_distance_m(router, spot) >= router->margins.edge_m + 0.5 &&
                (edge_distance_here_m <= 0 ||
                 is_clear(router, from, spot, edge_distance_here_m / 2))) {
                return spot;
            }
        }
        distance_m += 1 + distance_m / 10;
    }
    return (struct geo_offset){ NAN, NAN };
}

static size_t slot_of(struct geo_point a, struct geo_point b, size_t slot_count)
{
    const uint64_t golden = UINT64_C(0x9E3779B97F4A7C15);
    const struct geo_point both[] = { a, b };
    uint64_t words[4];
    uint64_t hash = 0;

    memcpy(words, both, sizeof words);
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        hash = (hash ^ hash >> 32 ^ words[i]) * golden;
    }
    return (hash >> 32) % slot_count;
}

/* The script watchdog can abandon this function at any point, so the view is marked as known
 * last. */
static const struct view *view_from(struct router *router, struct geo_point place)
{
    struct view *view = &router->views[slot_of(place, place, VIEW_CACHE_SLOTS)];

    if (view->is_known && geo_is_same(view->place, place)) {
        return view;
    }
    *view = (struct view){ .place = place, .spot = plane_project(&router->zones.plane, place) };
    view->is_allowed = edge_distance_m(router, view->spot) >= router->margins.edge_m;
    view->spot = view->is_allowed ? view->spot : nearest_allowed_spot(router, view->spot);
    for (size_t node = 0; node < router->node_count && !isnan(view->spot.north_m); node++) {
        if (is_clear(router, view->spot, router->nodes[node], router->margins.edge_m)) {
            view->nodes[view->node_count++] = (uint8_t)node;
        }
    }
    view->is_known = true;
    return view;
}

struct node_path {
    double length_m;
    int first_node; /* both nodes are NO_NODE for a straight line */
    int last_node;
};

static struct node_path shortest_node_path(const struct router *router, const struct view *from,
                                           const struct view *to)
{
    struct node_path best = { INFINITY, NO_NODE, NO_NODE };

    for (const uint8_t *last = to->nodes; last < to->nodes + to->node_count; last++) {
        double in_m = plane_distance_m(router->nodes[*last], to->spot);
        for (const uint8_t *first = from->nodes; first < from->nodes + from->node_count; first++) {
            double rest_m = router->links[*last][*first].length_m + in_m;
            double length_m = rest_m < best.length_m
                                  ? plane_distance_m(from->spot, router->nodes[*first]) + rest_m
                                  : INFINITY;
            if (length_m < best.length_m) {
                best = (struct node_path){ length_m, *first, *last };
            }
        }
    }
    return best;
}

/* `turns` may be NULL. */
static void add_turn(const struct router *router, struct geo_offset spot, struct geo_point *turns,
                     struct route_size *route)
{
    if (turns) {
        turns[route->turn_count] = plane_place(&router->zones.plane, spot);
    }
    route->turn_count++;
}

static struct route_size find_route(struct router *router, struct geo_point from,
                                    struct geo_point to, struct geo_point *turns)
{
    struct geo_offset origin = plane_project(&router->zones.plane, from);
    struct route_size route = { INFINITY, 0 };

    if (!(edge_distance_m(router, plane_project(&router->zones.plane, to)) >=
          router->margins.edge_m)) {
        return route;
    }
    /* A copy: the next view may take the same cache slot. */
    const struct view start = *view_from(router, from);
    const struct view *end = view_from(router, to);
    bool is_straight = !isnan(start.spot.north_m) &&
                       is_clear(router, start.spot, end->spot, router->margins.edge_m);
    struct node_path node_path =
        is_straight
            ? (struct node_path){ plane_distance_m(start.spot, end->spot), NO_NODE, NO_NODE }
            : shortest_node_path(router, &start, end);

    if (isinf(node_path.length_m)) {
        return route;
    }
    if (!start.is_allowed) {
        add_turn(router, start.spot, turns, &route);
    }
    for (int node = node_path.first_node; node != NO_NODE;
         node = node == node_path.last_node ? NO_NODE
                                            : router->links[node][node_path.last_node].next) {
        add_turn(router, router->nodes[node], turns, &route);
    }
    route.length_m = plane_distance_m(origin, start.spot) + node_path.length_m;
    return route;
}

struct route_size router_measure(struct router *router, struct geo_point from, struct geo_point to)
{
    if (!router || !geo_is_fix(from) || !geo_is_fix(to)) {
        return (struct route_size){ geo_distance_m(from, to), 0 };
    }
    struct cached_route *cached_route =
        &router->cached_routes[slot_of(from, to, ROUTE_CACHE_SLOTS)];
    if (!geo_is_same(cached_route->ends[0], from) || !geo_is_same(cached_route->ends[1], to)) {
        *cached_route = (struct cached_route){ { from, to }, find_route(router, from, to, NULL) };
    }
    return cached_route->route;
}

void router_list_turns(struct router *router, struct geo_point from, struct geo_point to,
                       struct geo_point *turns)
{
    if (router_measure(router, from, to).turn_count > 0) {
        find_route(router, from, to, turns);
    }
}

struct geo_point router_nearest_allowed(struct router *router, struct geo_point from)
{
    const struct view *view = router && geo_is_fix(from) ? view_from(router, from) : NULL;

    return !view || view->is_allowed ? from : plane_place(&router->zones.plane, view->spot);
}
