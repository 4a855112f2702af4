#include "ground/requests/cutting.h"

#include "core/base/memory.h"

/* An item that is interrupted is flown again from its start, and a battery that is too low for the
 * next item is changed. Both waste less with short items. */
static const double SHARE_OF_BATTERY = 0.2;

/* An item shorter than this saves less than it costs to send another vehicle there. */
static const double SHORTEST_ITEM_S = 20;
static const double SHORTEST_ITEM_M = 10;

/* A cut this near to a corner of the path is made at the corner. */
static const double SNAP_M = 2;

/* Whole lines seldom add up to the wanted length, so an item of lines may be this much longer. */
static const double LINES_TOLERANCE = 1.2;

struct cut_lengths cutting_choose_lengths(const struct cut_work *work)
{
    double longest_s = SHARE_OF_BATTERY * work->endurance_s;
    double longest_m =
        fmax(fmax(longest_s - work->fixed_s, longest_s / 2) / work->pace_s_m, SHORTEST_ITEM_M);
    double shortest_m = fmax(SHORTEST_ITEM_S / work->pace_s_m, SHORTEST_ITEM_M);
    double share_m = work->total_m / (double)work->vehicle_count;
    double even_m = share_m / ceil(share_m / longest_m);

    return (struct cut_lengths){ fmin(fmax(even_m, shortest_m), longest_m), longest_m };
}

double cutting_length_m(const struct geo_point *places, size_t count)
{
    double length_m = 0;

    for (size_t i = 1; i < count; i++) {
        length_m += geo_distance_m(places[i - 1], places[i]);
    }
    return length_m;
}

static struct item_path *begin_item(struct cut_items *items, struct geo_point start)
{
    items->paths =
        memory_grow(items->paths, &items->capacity, items->count + 1, sizeof *items->paths);
    items->paths[items->count] = (struct item_path){ { start }, 1 };
    return &items->paths[items->count++];
}

static double count_pieces(double length_m, struct cut_lengths lengths)
{
    return fmax(fmax(round(length_m / lengths.wanted_m), 1),
                ceil((length_m - SNAP_M) / lengths.longest_m));
}

static struct geo_point part_way(struct geo_point from, struct geo_point to, double share)
{
    struct geo_offset leg = geo_between(from, to);

    return geo_rounded(
        geo_moved(from, (struct geo_offset){ share * leg.north_m, share * leg.east_m }));
}

void cutting_cut_path(const struct geo_point *places, size_t count, struct cut_lengths lengths,
                      struct cut_items *items)
{
    struct geo_point at = places[0];
    double left_m = cutting_length_m(places, count);

    for (size_t next = 1; next < count;) {
        struct item_path *item = begin_item(items, at);
        double room_m = fmax(left_m / count_pieces(left_m, lengths), SNAP_M);

        /* The last place is never left for an item of its own just because it is near. */
        while (next < count && item->count < WORK_MAX_PATH &&
               (room_m >= SNAP_M || left_m < 2 * SNAP_M)) {
            double leg_m = geo_distance_m(at, places[next]);
            if (leg_m > fmax(room_m, SNAP_M) + SNAP_M) {
                double cut_m = fmax(room_m, SNAP_M);
                at = part_way(at, places[next], cut_m / leg_m);
                leg_m = cut_m;
            } else {
                at = places[next++];
            }
            item->places[item->count++] = at;
            room_m -= leg_m;
            left_m -= leg_m;
        }
    }
}

static bool has_room_for(const struct item_path *item, const struct area_line *line,
                         struct cut_lengths lengths)
{
    const struct geo_point added[] = { item->places[item->count - 1], line->from, line->to };

    return item->count + 2 <= WORK_MAX_PATH &&
           item_path_length_m(item) + cutting_length_m(added, COUNT_OF(added)) <=
               fmin(LINES_TOLERANCE * lengths.wanted_m, lengths.longest_m);
}

void cutting_cut_lines(const struct area_lines *lines, struct cut_lengths lengths,
                       struct cut_items *items)
{
    for (size_t i = 0; i < lines->count; i++) {
        const struct area_line *line = &lines->items[i];
        struct item_path *last = line->follows_on ? &items->paths[items->count - 1] : NULL;

        if (last && has_room_for(last, line, lengths)) {
            last->places[last->count++] = line->from;
            last->places[last->count++] = line->to;
        } else {
            cutting_cut_path((const struct geo_point[]){ line->from, line->to }, 2, lengths, items);
        }
    }
}
