#include "vehicle/swarm/tour.h"

static const double WORTH_CHANGING_S = 0.1;

const struct lot *tour_lot(const struct tour *tour, size_t at)
{
    return at < tour->lots->route_length ? &tour->lots->list[tour->lots->route[at]] : NULL;
}

static struct flight_place place_of(const struct lot *lot)
{
    return (struct flight_place){ lot->point.place, lot->point.height_m };
}

/* From the start if `from` is NULL. After the last point, `to` is NULL and there is no leg. */
static double leg_s(struct tour *tour, const struct lot *from, const struct lot *to)
{
    tour->legs_left--;
    return to ? flight_leg_s(&tour->model, from ? place_of(from) : tour->start, place_of(to)) : 0;
}

static const struct lot *lot_before(const struct tour *tour, size_t at)
{
    return at > 0 ? tour_lot(tour, at - 1) : NULL;
}

double tour_seconds(struct tour *tour)
{
    double seconds = tour->lots->is_committed ? -tour->dwelt_s : 0;

    for (size_t at = 0; at < tour->lots->route_length; at++) {
        seconds += leg_s(tour, lot_before(tour, at), tour_lot(tour, at)) + tour->dwell_s;
    }
    return seconds;
}

static double detour_s(struct tour *tour, const struct lot *before, const struct lot *lot,
                       const struct lot *after)
{
    return leg_s(tour, before, lot) + tour->dwell_s + leg_s(tour, lot, after) -
           leg_s(tour, before, after);
}

double tour_saving_s(struct tour *tour, size_t at)
{
    return detour_s(tour, lot_before(tour, at), tour_lot(tour, at), tour_lot(tour, at + 1));
}

struct insertion tour_find_insertion(struct tour *tour, const struct lot *lot)
{
    struct insertion best = { tour->lots->route_length, INFINITY };

    for (size_t at = tour->lots->is_committed; at <= tour->lots->route_length; at++) {
        double extra_s = detour_s(tour, lot_before(tour, at), lot, tour_lot(tour, at));
        best = extra_s < best.extra_s ? (struct insertion){ at, extra_s } : best;
    }
    return best;
}

double tour_spare_pct(const struct tour *tour, double seconds, const struct lot *last)
{
    return tour->usable_pct - tour->model.drain_pct_s * seconds -
           flight_leaving_pct(&tour->model, place_of(last));
}

static void move_to_its_best_place(struct tour *tour, size_t at)
{
    size_t index = tour->lots->route[at];
    const struct lot *lot = tour_lot(tour, at);
    double saving_s = tour_saving_s(tour, at);

    lots_drop(tour->lots, at);

    struct insertion best = tour_find_insertion(tour, lot);
    lots_take(tour->lots, index, best.extra_s < saving_s - WORTH_CHANGING_S ? best.at : at,
              lot->taken_ms);
}

static void reverse(uint16_t *first, uint16_t *last)
{
    for (; first < last; first++, last--) {
        uint16_t kept = *first;
        *first = *last;
        *last = kept;
    }
}

void tour_improve(struct tour *tour, size_t at)
{
    move_to_its_best_place(tour, at);
    for (size_t end = at + 1; end < tour->lots->route_length; end++) {
        const struct lot *before = lot_before(tour, at);
        const struct lot *after = tour_lot(tour, end + 1);
        double now_s =
            leg_s(tour, before, tour_lot(tour, at)) + leg_s(tour, tour_lot(tour, end), after);
        double then_s =
            leg_s(tour, before, tour_lot(tour, end)) + leg_s(tour, tour_lot(tour, at), after);
        if (then_s < now_s - WORTH_CHANGING_S) {
            reverse(tour->lots->route + at, tour->lots->route + end);
        }
    }
}
