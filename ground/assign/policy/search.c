#include "ground/assign/policy/search.h"

enum { MAX_STRINGS = 4, LONGEST_STRING = 8, PLACES_TRIED = 12, ENDS_TRIED = 8 };
enum { FIRST_SQUARINGS = 1, MAX_SQUARINGS = 8 };

/* Randomly skipping an insertion position (a "blink") stops the steps from all making the same
 * choice. */
enum { BLINK_ONE_IN = 64 };

/* A route that does not decide the finishing time should still be short. */
static const double IDLE_WEIGHT = 0.002;

static const double SAME_TIME_S = 1e-6;

struct removal {
    int point;
    int previous;
};

struct insertion {
    const struct search_vehicle *vehicle; /* NULL until a position has been considered */
    int previous;
    double added_s;
    double cost;
};

static int start_of(const struct search *search, int vehicle)
{
    return search->point_count + vehicle;
}

static double distance_m(struct geo_offset a, struct geo_offset b)
{
    double north_m = a.north_m - b.north_m;
    double east_m = a.east_m - b.east_m;

    return sqrt(north_m * north_m + east_m * east_m); /* hypot is several times slower */
}

/* Most legs are short and in the open, and need no router. */
static double across_s(const struct flight_model *model, const struct search_place *a,
                       const struct search_place *b)
{
    double apart_m = distance_m(a->offset, b->offset);

    if (!model->router || (apart_m < a->free_radius_m + b->free_radius_m && a->free_radius_m > 0 &&
                           b->free_radius_m > 0)) {
        return flight_level_s(model, apart_m);
    }
    return fmin(flight_route_s(model, router_measure(model->router, a->point, b->point)),
                SEARCH_UNREACHABLE_S);
}

/* The time from leaving one stop to leaving the next. A route's last edge is the flight home. */
static double edge_s(const struct search *search, const struct search_vehicle *vehicle, int from,
                     int to)
{
    const struct flight_model *model = &vehicle->model;
    const struct search_stop *a = &search->stops[from];
    const struct search_stop *b = &search->stops[to];
    bool is_last = to >= search->point_count;

    if (is_last && (!search->counts_return || (from == to && vehicle->ready_s == 0))) {
        return 0;
    }
    if ((model->stays_low && !is_last && b->height_m > model->cruise_height_m) ||
        b->barred_vehicles & vehicle->bit) {
        return SEARCH_UNREACHABLE_S;
    }
    double seconds = is_last ? flight_level_s(model, distance_m(a->finish.offset, vehicle->pad))
                             : across_s(model, &a->finish, &b->start);
    if (!isnan(a->height_m)) {
        seconds += flight_vertical_s(model, a->height_m, NAN);
    }
    if (is_last || !isnan(b->height_m)) {
        seconds += flight_vertical_s(model, NAN, is_last ? model->pad_height_m : b->height_m);
    }
    return seconds + b->dwell_s;
}

double search_leg_s(const struct search *search, const struct search_vehicle *vehicle, int from,
                    int point)
{
    return edge_s(search, vehicle, from, point);
}

static double finish_s(const struct search_vehicle *vehicle, double work_s)
{
    if (work_s <= vehicle->range_s + SAME_TIME_S) {
        return vehicle->ready_s + work_s;
    }
    return vehicle->ready_s + work_s +
           ceil((work_s - vehicle->range_s) / vehicle->pack_s) * vehicle->swap_s;
}

/* Most steps do not change the longest route, so its time alone would not guide the search. Each
 * route therefore costs a power of its time, scaled so that one more second on the longest route
 * costs about 1. */
static double route_cost(const struct search *search, const struct search_vehicle *vehicle,
                         double work_s)
{
    double seconds = finish_s(vehicle, work_s);
    double power = seconds / search->scale_s;

    for (int i = 0; i < search->squarings; i++) {
        power *= power;
    }
    return power * search->scale_s / (1 << search->squarings) + IDLE_WEIGHT * seconds;
}

static void set_work(const struct search *search, struct search_vehicle *vehicle, double work_s)
{
    vehicle->work_s = work_s;
    vehicle->cost = route_cost(search, vehicle, work_s);
}

static void join(struct search *search, int from, int to)
{
    struct search_stop *stop = &search->stops[from];

    stop->next = to;
    stop->to_next_s = edge_s(search, &search->vehicles[stop->vehicle], from, to);
    search->stops[to].previous = from;
}

/* link_after and unlink_point return the seconds by which the route has grown. */
static double link_after(struct search *search, int previous, int point)
{
    struct search_stop *stops = search->stops;
    double direct_s = stops[previous].to_next_s;

    stops[point].vehicle = stops[previous].vehicle;
    join(search, point, stops[previous].next);
    join(search, previous, point);
    return stops[previous].to_next_s + stops[point].to_next_s - direct_s;
}

static double unlink_point(struct search *search, int point)
{
    struct search_stop *stop = &search->stops[point];
    const struct search_stop *before = &search->stops[stop->previous];
    double through_s = before->to_next_s + stop->to_next_s;

    join(search, stop->previous, stop->next);
    stop->vehicle = -1;
    return before->to_next_s - through_s;
}

static void insert_after(struct search *search, int previous, int point)
{
    struct search_vehicle *vehicle = &search->vehicles[search->stops[previous].vehicle];

    set_work(search, vehicle, vehicle->work_s + link_after(search, previous, point));
}

static struct removal remove_point(struct search *search, int point)
{
    const struct search_stop *stop = &search->stops[point];
    struct search_vehicle *vehicle = &search->vehicles[stop->vehicle];

    set_work(search, vehicle, vehicle->work_s + unlink_point(search, point));
    return (struct removal){ point, stop->previous };
}

static void consider(const struct search *search, int previous, int point, struct insertion *best)
{
    const struct search_stop *stop = &search->stops[previous];
    const struct search_vehicle *vehicle = &search->vehicles[stop->vehicle];
    double added_s = edge_s(search, vehicle, previous, point) +
                     edge_s(search, vehicle, point, stop->next) - stop->to_next_s;

    if (vehicle == best->vehicle && added_s >= best->added_s) {
        return;
    }
    double cost = added_s > SEARCH_UNREACHABLE_S / 2
                      ? INFINITY
                      : route_cost(search, vehicle, vehicle->work_s + added_s) - vehicle->cost;
    if (!best->vehicle || cost < best->cost) {
        *best = (struct insertion){ vehicle, previous, added_s, cost };
    }
}

static void consider_either_side(const struct search *search, int stop, int point,
                                 struct insertion *best)
{
    consider(search, stop, point, best);
    consider(search, search->stops[stop].previous, point, best);
}

static int neighbour_count(const struct search *search)
{
    return search->point_count > SEARCH_NEIGHBOURS ? SEARCH_NEIGHBOURS : search->point_count - 1;
}

static int pick(struct search *search, int count)
{
    return (int)random_below(&search->random, (uint32_t)count);
}

static void reinsert(struct search *search, int point)
{
    const int *neighbours = search->stops[point].neighbours;
    struct insertion best = { 0 };
    int first_vehicle = pick(search, search->vehicle_count);
    int blink = pick(search, BLINK_ONE_IN);

    for (int i = 0, tried = 0; i < neighbour_count(search) && tried < PLACES_TRIED; i++) {
        if (search->stops[neighbours[i]].vehicle >= 0 && tried++ != blink) {
            consider_either_side(search, neighbours[i], point, &best);
        }
    }
    for (int i = 0; i < search->vehicle_count && (i < ENDS_TRIED || isinf(best.cost)); i++) {
        int vehicle = (first_vehicle + i) % search->vehicle_count;
        consider_either_side(search, start_of(search, vehicle), point, &best);
    }
    insert_after(search, best.previous, point);
}

static int remove_string(struct search *search, int point, struct removal *removals)
{
    const struct search_stop *stops = search->stops;
    int length = 1 + pick(search, LONGEST_STRING);
    int count = 0;

    for (int back = pick(search, length); back > 0 && stops[point].previous < search->point_count;
         back--) {
        point = stops[point].previous;
    }
    for (; count < length && point < search->point_count; point = stops[point].next) {
        removals[count++] = remove_point(search, point);
    }
    return count;
}

static int ruin(struct search *search, struct removal *removals)
{
    int centre = pick(search, search->point_count);
    int strings = pick(search, MAX_STRINGS);
    int count = remove_string(search, centre, removals);

    for (int i = 0; i < neighbour_count(search) && strings > 0; i++) {
        int point = search->stops[centre].neighbours[i];
        if (search->stops[point].vehicle >= 0 && pick(search, 2)) {
            count += remove_string(search, point, removals + count);
            strings--;
        }
    }
    return count;
}

static void recreate(struct search *search, const struct removal *removals, int count)
{
    int points[MAX_STRINGS * LONGEST_STRING] = { 0 };

    for (int i = 0; i < count; i++) {
        int other = pick(search, i + 1);
        points[i] = points[other];
        points[other] = removals[i].point;
    }
    for (int i = 0; i < count; i++) {
        reinsert(search, points[i]);
    }
}

static void undo(struct search *search, const struct removal *removals, int count)
{
    for (int i = 0; i < count; i++) {
        unlink_point(search, removals[i].point);
    }
    for (int i = count - 1; i >= 0; i--) {
        link_after(search, removals[i].previous, removals[i].point);
    }
}

#define FOR_EACH_VEHICLE(each, search)                                                             \
    for (struct search_vehicle * (each) = (search)->vehicles;                                      \
         (each) < (search)->vehicles + (search)->vehicle_count; (each)++)

static double longest_s(const struct search *search)
{
    double longest = 0;

    FOR_EACH_VEHICLE (vehicle, search) {
        double seconds = finish_s(vehicle, vehicle->work_s);
        longest = seconds > longest ? seconds : longest;
    }
    return longest;
}

static void keep_if_best(struct search *search)
{
    double last_s = longest_s(search);
    double total_s = 0;

    if (last_s > search->best_s + SAME_TIME_S) {
        return;
    }
    FOR_EACH_VEHICLE (vehicle, search) {
        total_s += vehicle->work_s;
    }
    if (last_s < search->best_s - SAME_TIME_S || total_s < search->best_total_s - SAME_TIME_S) {
        search->best_s = last_s;
        search->best_total_s = total_s;
        for (int i = 0; i < search->point_count + search->vehicle_count; i++) {
            search->stops[i].best_next = search->stops[i].next;
        }
    }
}

static void step(struct search *search, double tolerance_s)
{
    struct removal removals[MAX_STRINGS * LONGEST_STRING];
    double change = 0;

    FOR_EACH_VEHICLE (vehicle, search) {
        vehicle->previous_work_s = vehicle->work_s;
        vehicle->previous_cost = vehicle->cost;
    }
    int count = ruin(search, removals);
    recreate(search, removals, count);
    keep_if_best(search);

    FOR_EACH_VEHICLE (vehicle, search) {
        change += vehicle->cost - vehicle->previous_cost;
    }
    if (change <= -tolerance_s * log(1 - random_fraction(&search->random))) {
        return;
    }
    undo(search, removals, count);
    FOR_EACH_VEHICLE (vehicle, search) {
        vehicle->work_s = vehicle->previous_work_s;
        vehicle->cost = vehicle->previous_cost;
    }
}

static void set_scale(struct search *search, double scale_s)
{
    search->scale_s = fmax(scale_s, 1);
    FOR_EACH_VEHICLE (vehicle, search) {
        set_work(search, vehicle, vehicle->work_s);
    }
}

void search_anneal(struct search *search, long steps, double tolerance_s, double sharpness)
{
    search->squarings = (int)fmin(round(log2(fmax(sharpness, 1))), MAX_SQUARINGS);
    set_scale(search, search->best_s);
    for (long i = 0; i < steps && search->point_count > 0; i++) {
        step(search, tolerance_s);
    }
}

/* The distance between two points, in whichever order is shorter. */
static double gap_m(const struct search_stop *a, const struct search_stop *b)
{
    double onward_m = distance_m(a->finish.offset, b->start.offset);
    double back_m = distance_m(b->finish.offset, a->start.offset);

    return onward_m < back_m ? onward_m : back_m;
}

static void find_neighbours(struct search *search, int point)
{
    struct search_stop *stop = &search->stops[point];
    double distances_m[SEARCH_NEIGHBOURS] = { 0 };
    int count = 0;

    for (int other = 0; other < search->point_count; other++) {
        double apart_m = gap_m(stop, &search->stops[other]);
        if (other == point || (count == SEARCH_NEIGHBOURS && apart_m >= distances_m[count - 1])) {
            continue;
        }
        int at = count < SEARCH_NEIGHBOURS ? count++ : count - 1;
        for (; at > 0 && distances_m[at - 1] > apart_m; at--) {
            distances_m[at] = distances_m[at - 1];
            stop->neighbours[at] = stop->neighbours[at - 1];
        }
        distances_m[at] = apart_m;
        stop->neighbours[at] = other;
    }
}

void search_prepare(struct search *search)
{
    for (int point = 0; point < search->point_count; point++) {
        search->stops[point].vehicle = -1;
        find_neighbours(search, point);
    }
    for (int i = 0; i < search->vehicle_count; i++) {
        int start = start_of(search, i);
        search->stops[start].vehicle = i;
        join(search, start, start);
        search->vehicles[i].work_s = search->stops[start].to_next_s;
    }
    set_scale(search, longest_s(search));
}

void search_append(struct search *search, int vehicle, int point)
{
    int last = search->stops[start_of(search, vehicle)].previous;

    if (search->stops[point].vehicle < 0 &&
        edge_s(search, &search->vehicles[vehicle], last, point) < SEARCH_UNREACHABLE_S) {
        insert_after(search, last, point);
    }
}

void search_complete(struct search *search)
{
    search->squarings = FIRST_SQUARINGS;
    for (int point = 0; point < search->point_count; point++) {
        struct insertion best = { 0 };
        if (search->stops[point].vehicle >= 0) {
            continue;
        }
        set_scale(search, longest_s(search));
        for (int i = 0; i < search->point_count + search->vehicle_count; i++) {
            if (search->stops[i].vehicle >= 0) {
                consider(search, i, point, &best);
            }
        }
        insert_after(search, best.previous, point);
    }
    search->best_s = search->best_total_s = INFINITY;
    keep_if_best(search);
    for (int i = 0; i < search->point_count + search->vehicle_count; i++) {
        search->stops[i].first_next = search->stops[i].next;
    }
}
