#include "ground/assign/policy/refinement.h"

#include <string.h>

enum { LONGEST_STRING = 3 };

static const double LAST_TOLERANCE = 0.01;

/* What a missed deadline costs, in first tolerances. A near miss costs half as much. */
static const double LATE_WEIGHT = 8;

/* A route that does not decide the finishing time should still be short. */
static const double MEAN_WEIGHT = 0.3;

/* A step changes few legs, so each point remembers the times of its last leg and its last vehicle.
 */
struct memo {
    const struct search_vehicle *vehicle;
    int from;
    double leg_s; /* from the stop `from`, with the dwell */
    double from_pad_s;
    double home_s;
    double needed_pct; /* when the vehicle has finished here */
};

/* A tour lists each vehicle's start, followed by that vehicle's points. */
struct refinement {
    struct search *search;
    const struct refinement_terms *terms;
    struct memo *memos;
    int length;
    int *tour;
    int *trial;
    int *best;
};

struct outcome {
    int late_count;
    int swap_count;
    double last_s;
    double cost;
};

size_t refinement_bytes(const struct search *search)
{
    size_t length = (size_t)search->point_count + (size_t)search->vehicle_count;

    return length * (sizeof(struct memo) + 3 * sizeof(int));
}

static const struct memo *recall(const struct refinement *refinement,
                                 const struct search_vehicle *vehicle, int from, int to)
{
    const struct search *search = refinement->search;
    const struct flight_model *model = &vehicle->model;
    const struct search_stop *stop = &search->stops[to];
    struct memo *memo = &refinement->memos[to];

    if (memo->vehicle != vehicle || memo->from != from) {
        memo->from = from;
        memo->leg_s = from == to ? 0 : search_leg_s(search, vehicle, from, to);
    }
    if (memo->vehicle != vehicle) {
        const struct flight_place finish = { stop->finish.point, stop->height_m };
        memo->vehicle = vehicle;
        memo->from_pad_s = memo->home_s = NAN;
        memo->needed_pct = model->drain_pct_s > 0
                               ? search->reserve_pct + flight_battery_to_leave_pct(model, finish)
                               : 0;
    }
    return memo;
}

/* These two are seldom needed, so they are worked out on demand. */
static double home_s(const struct refinement *refinement, int at)
{
    const struct search_stop *stop = &refinement->search->stops[at];
    struct memo *memo = &refinement->memos[at];

    if (isnan(memo->home_s)) {
        memo->home_s = flight_home_s(&memo->vehicle->model,
                                     (struct flight_place){ stop->finish.point, stop->height_m });
    }
    return fmin(memo->home_s, SEARCH_UNREACHABLE_S);
}

static double from_pad_s(const struct refinement *refinement, int to)
{
    const struct search_stop *stop = &refinement->search->stops[to];
    struct memo *memo = &refinement->memos[to];

    if (isnan(memo->from_pad_s)) {
        const struct flight_model *model = &memo->vehicle->model;
        memo->from_pad_s = stop->dwell_s +
                           flight_leg_s(model, flight_pad(model),
                                        (struct flight_place){ stop->start.point, stop->height_m });
    }
    return fmin(memo->from_pad_s, SEARCH_UNREACHABLE_S);
}

/* Follows one route, as the ground would fly it. Returns the position after the route. */
static int follow_route(const struct refinement *refinement, const int *tour, int position,
                        struct outcome *outcome)
{
    const struct search *search = refinement->search;
    int at = tour[position++];
    const struct search_vehicle *vehicle = &search->vehicles[at - search->point_count];
    double drain_pct_s = vehicle->model.drain_pct_s;
    double late_cost = LATE_WEIGHT * refinement->terms->tolerance_s;
    double time_s = vehicle->ready_s;
    double battery_pct = vehicle->battery_pct - drain_pct_s * time_s;

    recall(refinement, vehicle, at, at);
    for (; position < refinement->length && tour[position] < search->point_count; position++) {
        int to = tour[position];
        const struct memo *memo = recall(refinement, vehicle, at, to);
        double leg_s = memo->leg_s;
        if (drain_pct_s > 0 && battery_pct - drain_pct_s * leg_s < memo->needed_pct) {
            outcome->swap_count++;
            time_s += home_s(refinement, at) + refinement->terms->swap_s;
            leg_s = from_pad_s(refinement, to);
            battery_pct = 100;
            time_s += 100 - drain_pct_s * leg_s < memo->needed_pct ? SEARCH_UNREACHABLE_S : 0;
        }
        time_s += leg_s;
        battery_pct -= drain_pct_s * leg_s;
        if (time_s > search->stops[to].deadline_s) {
            outcome->late_count++;
            outcome->cost +=
                (late_cost + fmin(time_s - search->stops[to].deadline_s, late_cost)) / 2;
        }
        at = to;
    }
    time_s += search->counts_return && time_s > 0 ? home_s(refinement, at) : 0;
    outcome->last_s = time_s > outcome->last_s ? time_s : outcome->last_s;
    outcome->cost += MEAN_WEIGHT * time_s / search->vehicle_count;
    return position;
}

static struct outcome follow(const struct refinement *refinement, const int *tour)
{
    struct outcome outcome = { 0 };

    for (int position = 0; position < refinement->length;) {
        position = follow_route(refinement, tour, position, &outcome);
    }
    outcome.cost += outcome.last_s;
    return outcome;
}

/* No deadline is worth a point that its vehicle cannot reach. */
static bool is_better(struct outcome a, struct outcome b)
{
    if (a.late_count != b.late_count && fmax(a.last_s, b.last_s) < SEARCH_UNREACHABLE_S) {
        return a.late_count < b.late_count;
    }
    return a.last_s < b.last_s || (a.last_s == b.last_s && a.cost < b.cost);
}

static void reverse(int *first, int *last)
{
    for (; first < last; first++, last--) {
        int kept = *first;
        *first = *last;
        *last = kept;
    }
}

/* Exchanges the stops from `first` up to `middle` with those from `middle` up to `end`. */
static void rotate(int *first, int *middle, int *end)
{
    reverse(first, middle - 1);
    reverse(middle, end - 1);
    reverse(first, end - 1);
}

static int pick(const struct refinement *refinement, int count)
{
    return (int)random_below(&refinement->search->random, (uint32_t)count);
}

/* A position near that stop half of the time, and otherwise any position but the first. */
static int pick_partner(const struct refinement *refinement, int stop)
{
    const struct search *search = refinement->search;
    int near_count = (int)fmin(search->point_count - 1, SEARCH_NEIGHBOURS / 2.0);
    int position = 1;

    if (stop >= search->point_count || near_count == 0 || pick(refinement, 2)) {
        return 1 + pick(refinement, refinement->length - 1);
    }
    int neighbour = search->stops[stop].neighbours[pick(refinement, near_count)];
    while (refinement->trial[position] != neighbour) {
        position++;
    }
    return position;
}

static void swap_starts(const struct refinement *refinement, int position)
{
    int *tour = refinement->trial;
    int other = pick(refinement, refinement->length);

    while (tour[other] < refinement->search->point_count) {
        other--;
    }
    int kept = tour[position];
    tour[position] = tour[other];
    tour[other] = kept;
}

/* The first stop must stay a vehicle's start. A move may carry another start along, which hands
 * the rest of a route to another vehicle. */
static void change_trial(const struct refinement *refinement)
{
    int *tour = refinement->trial;
    int a = 1 + pick(refinement, refinement->length - 1);
    int b = pick_partner(refinement, tour[a]);
    int kind = pick(refinement, 4);

    if (kind == 0 && tour[a] >= refinement->search->point_count) {
        swap_starts(refinement, a);
    } else if (kind == 0) {
        int kept = tour[a];
        tour[a] = tour[b];
        tour[b] = kept;
    } else if (kind == 1) {
        reverse(tour + (a < b ? a : b) + pick(refinement, 2), tour + (a < b ? b : a));
    } else {
        int end = (int)fmin(a + 1 + pick(refinement, LONGEST_STRING), refinement->length);
        int to = b + pick(refinement, 2);
        if (pick(refinement, 2)) {
            reverse(tour + a, tour + end - 1);
        }
        if (to < a) {
            rotate(tour + to, tour + a, tour + end);
        } else if (to > end) {
            rotate(tour + a, tour + end, tour + to);
        }
    }
}

static void read_tour(const struct search *search, bool is_first, int *tour)
{
    for (int start = search->point_count; start < search->point_count + search->vehicle_count;
         start++) {
        int at = start;
        do {
            *tour++ = at;
            at = is_first ? search->stops[at].first_next : search->stops[at].best_next;
        } while (at != start);
    }
}

static void write_best(const struct refinement *refinement)
{
    struct search *search = refinement->search;
    const int *tour = refinement->best;

    for (int i = 0, start = 0; i < refinement->length; i++) {
        bool is_last = i + 1 == refinement->length || tour[i + 1] >= search->point_count;
        start = tour[i] >= search->point_count ? tour[i] : start;
        search->stops[tour[i]].best_next = is_last ? start : tour[i + 1];
    }
}

static struct outcome anneal(const struct refinement *refinement, struct outcome best)
{
    const struct refinement_terms *terms = refinement->terms;
    size_t bytes = (size_t)refinement->length * sizeof(int);
    double cooling = pow(LAST_TOLERANCE, 1 / (double)terms->steps);
    double tolerance_s = terms->tolerance_s;
    double cost = best.cost;

    memcpy(refinement->tour, refinement->best, bytes);
    for (long step = 0; step < terms->steps; step++) {
        memcpy(refinement->trial, refinement->tour, bytes);
        change_trial(refinement);

        const struct outcome outcome = follow(refinement, refinement->trial);
        if (is_better(outcome, best)) {
            best = outcome;
            memcpy(refinement->best, refinement->trial, bytes);
        }
        if (outcome.cost - cost <=
            -tolerance_s * log(1 - random_fraction(&refinement->search->random))) {
            cost = outcome.cost;
            memcpy(refinement->tour, refinement->trial, bytes);
        }
        tolerance_s *= cooling;
    }
    return best;
}

void refinement_run(struct search *search, const struct refinement_terms *terms, void *memory)
{
    int length = search->point_count + search->vehicle_count;
    int *tours = (int *)((struct memo *)memory + length);
    const struct refinement refinement = {
        search, terms, memory, length, tours, tours + length, tours + 2 * (size_t)length,
    };

    read_tour(search, false, refinement.best);
    struct outcome best = follow(&refinement, refinement.best);
    if (best.late_count == 0 && best.swap_count == 0) {
        return;
    }
    /* The routes with which the search began may have been refined before. */
    read_tour(search, true, refinement.trial);
    const struct outcome first = follow(&refinement, refinement.trial);
    if (is_better(first, best)) {
        best = first;
        read_tour(search, true, refinement.best);
    }
    search->best_s = anneal(&refinement, best).last_s;
    write_best(&refinement);
}
