#include "vehicle/swarm/tour.h"

static const double WORTH_CHANGING_S = 0.1;

static const struct auction_entry *entry_at(const struct tour *tour, size_t stop)
{
    return auction_stop(tour->auction, stop);
}

static struct flight_place place_of(const struct auction_entry *entry)
{
    return (struct flight_place){ entry->point.place, entry->point.height_m };
}

/* A NULL `from` is the vehicle's position. A NULL `to` is past the route's end, so there is no leg.
 */
static double leg_s(struct tour *tour, const struct auction_entry *from,
                    const struct auction_entry *to)
{
    const struct flight_model *model = &tour->model;
    const struct flight_place start = from ? place_of(from) : tour->start;

    tour->legs_left--;
    if (!to) {
        return 0;
    }
    if (terrain_guard_allows_leg(&tour->terrain, start.point, to->point.place)) {
        return flight_leg_s(model, start, place_of(to));
    }
    /* At worst, the terrain takes the vehicle back over its pad. */
    const struct flight_place over_pad = { model->pad, model->cruise_height_m };

    return flight_leg_s(model, start, over_pad) + flight_leg_s(model, over_pad, place_of(to));
}

static struct geo_point edge_of_space(const struct tour *tour, struct geo_point centre, int side)
{
    return geo_moved(centre,
                     plane_moved((struct geo_offset){ 0 }, 2 * M_PI * side / SPACE_HULL_SIDES,
                                 tour->space->radius_m));
}

bool tour_can_reach(struct tour *tour, const struct auction_entry *entry)
{
    struct geo_point centre = entry->point.place;
    int side_count = tour->space->radius_m > 0 ? SPACE_HULL_SIDES : 1;

    for (int side = 0; side < side_count && tour->terrain.config->limits.has_terrain; side++) {
        tour->legs_left--;
        if (!terrain_guard_allows_leg(&tour->terrain, edge_of_space(tour, centre, side),
                                      edge_of_space(tour, centre, side + 1))) {
            return false;
        }
    }
    return true;
}

static const struct auction_entry *entry_before(const struct tour *tour, size_t stop)
{
    return stop > 0 ? entry_at(tour, stop - 1) : NULL;
}

double tour_seconds(struct tour *tour)
{
    double seconds = tour->auction->is_committed ? -tour->dwelt_s : 0;

    for (size_t stop = 0; stop < tour->auction->route_length; stop++) {
        seconds += leg_s(tour, entry_before(tour, stop), entry_at(tour, stop)) + tour->dwell_s;
    }
    return seconds;
}

static double detour_s(struct tour *tour, const struct auction_entry *before,
                       const struct auction_entry *entry, const struct auction_entry *after)
{
    return leg_s(tour, before, entry) + tour->dwell_s + leg_s(tour, entry, after) -
           leg_s(tour, before, after);
}

double tour_saving_s(struct tour *tour, size_t stop)
{
    return detour_s(tour, entry_before(tour, stop), entry_at(tour, stop), entry_at(tour, stop + 1));
}

struct insertion tour_find_insertion(struct tour *tour, const struct auction_entry *entry)
{
    struct insertion best = { tour->auction->route_length, INFINITY };

    for (size_t stop = tour->auction->is_committed; stop <= tour->auction->route_length; stop++) {
        double extra_s = detour_s(tour, entry_before(tour, stop), entry, entry_at(tour, stop));
        best = extra_s < best.extra_s ? (struct insertion){ stop, extra_s } : best;
    }
    return best;
}

double tour_spare_pct(const struct tour *tour, double seconds, const struct auction_entry *last)
{
    return tour->usable_pct - tour->model.drain_pct_s * seconds -
           flight_battery_to_work_pct(&tour->model, place_of(last), tour->space, 0);
}

static void move_to_its_best_place(struct tour *tour, size_t stop)
{
    size_t index = tour->auction->route[stop];
    const struct auction_entry *entry = entry_at(tour, stop);
    double saving_s = tour_saving_s(tour, stop);

    auction_drop(tour->auction, stop);

    struct insertion best = tour_find_insertion(tour, entry);
    auction_take(tour->auction, index,
                 best.extra_s < saving_s - WORTH_CHANGING_S ? best.stop : stop, entry->taken_ms);
}

void tour_improve(struct tour *tour, size_t stop)
{
    move_to_its_best_place(tour, stop);
    for (size_t end = stop + 1; end < tour->auction->route_length; end++) {
        const struct auction_entry *before = entry_before(tour, stop);
        const struct auction_entry *after = entry_at(tour, end + 1);
        double forwards_s =
            leg_s(tour, before, entry_at(tour, stop)) + leg_s(tour, entry_at(tour, end), after);
        double reversed_s =
            leg_s(tour, before, entry_at(tour, end)) + leg_s(tour, entry_at(tour, stop), after);
        if (reversed_s < forwards_s - WORTH_CHANGING_S) {
            auction_reverse(tour->auction, stop, end);
        }
    }
}
