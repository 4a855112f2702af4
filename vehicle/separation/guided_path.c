#include "vehicle/separation/guided_path.h"

#include "core/config/fleet_defaults.h"

static const double SAME_PLACE_M = 0.2;

/* A place on the path's plane, with its height. */
struct spot {
    double north_m;
    double east_m;
    double up_m;
};

static struct spot spot_of(struct geo_offset offset, double height_m)
{
    return (struct spot){ offset.north_m, offset.east_m, height_m };
}

static struct spot corner_spot(const struct path_corner *corner)
{
    return spot_of(corner->spot, corner->waypoint.height_m);
}

static struct spot between(struct spot from, struct spot to)
{
    return (struct spot){ to.north_m - from.north_m, to.east_m - from.east_m, to.up_m - from.up_m };
}

static double dot(struct spot a, struct spot b)
{
    return a.north_m * b.north_m + a.east_m * b.east_m + a.up_m * b.up_m;
}

static double distance_m(struct spot a, struct spot b)
{
    return sqrt(dot(between(a, b), between(a, b)));
}

static struct spot part_way(struct spot from, struct spot to, double share)
{
    struct spot whole = between(from, to);

    return (struct spot){ from.north_m + share * whole.north_m, from.east_m + share * whole.east_m,
                          from.up_m + share * whole.up_m };
}

/* How much of the way from `from` to `to` lies before the place that is nearest to `spot`. */
static double nearest_share(struct spot spot, struct spot from, struct spot to)
{
    struct spot whole = between(from, to);
    double square = dot(whole, whole);

    return square > 0 ? fmax(0, fmin(dot(between(from, spot), whole) / square, 1)) : 0;
}

static void add_corner(struct guided_path *path, struct mesh_waypoint waypoint, size_t place_index)
{
    const struct path_corner *last = &path->corners[path->count - 1];
    struct path_corner corner = { waypoint, plane_project(&path->plane, waypoint.point),
                                  .place_index = place_index };
    double length_m = distance_m(corner_spot(last), corner_spot(&corner));

    if (length_m >= SAME_PLACE_M) {
        corner.along_m = last->along_m + length_m;
        path->corners[path->count++] = corner;
    }
}

void guided_path_begin(struct guided_path *path, struct mesh_waypoint start,
                       const struct mesh_waypoint *places, size_t count, double speed_m_s)
{
    *path = (struct guided_path){ .plane = plane_at(start.point),
                                  .corners = { { .waypoint = start } },
                                  .count = 1,
                                  .speed_m_s = speed_m_s,
                                  .is_flying = true,
                                  .is_on_line = true };
    for (size_t i = 0; i < count; i++) {
        struct mesh_waypoint from = path->corners[path->count - 1].waypoint;
        bool climbs = places[i].height_m > from.height_m;
        add_corner(path,
                   climbs ? (struct mesh_waypoint){ from.point, places[i].height_m }
                          : (struct mesh_waypoint){ places[i].point, from.height_m },
                   i);
        from = path->corners[path->count - 1].waypoint;
        add_corner(path,
                   climbs ? (struct mesh_waypoint){ places[i].point, from.height_m }
                          : (struct mesh_waypoint){ from.point, places[i].height_m },
                   i);
    }
}

double guided_path_length_m(const struct guided_path *path)
{
    return path->corners[path->count - 1].along_m;
}

const struct path_corner *guided_path_corner_after(const struct guided_path *path, double along_m)
{
    size_t index = 0;

    while (index + 1 < path->count && path->corners[index].along_m <= along_m) {
        index++;
    }
    return &path->corners[index];
}

static struct spot spot_at(const struct guided_path *path, double along_m)
{
    const struct path_corner *to = guided_path_corner_after(path, along_m);

    if (along_m >= to->along_m) {
        return corner_spot(to);
    }
    const struct path_corner *from = to - 1;
    return part_way(corner_spot(from), corner_spot(to),
                    (along_m - from->along_m) / (to->along_m - from->along_m));
}

struct mesh_waypoint guided_path_place_at(const struct guided_path *path, double along_m)
{
    struct spot spot = spot_at(path, along_m);

    return (struct mesh_waypoint){
        plane_place(&path->plane, (struct geo_offset){ spot.north_m, spot.east_m }), spot.up_m
    };
}

void guided_path_shorten(struct guided_path *path)
{
    if (!path->is_flying || path->lead_m >= guided_path_length_m(path)) {
        return;
    }
    const struct path_corner *next = guided_path_corner_after(path, path->lead_m);
    struct mesh_waypoint end = guided_path_place_at(path, path->lead_m);

    path->count = (size_t)(next - path->corners);
    add_corner(path, end, next->place_index);
    path->lead_m = guided_path_length_m(path);
    path->flown_m = fmin(path->flown_m, path->lead_m);
    path->needs_goal = true;
}

void guided_path_end(struct guided_path *path)
{
    path->is_flying = false;
}

void guided_path_forget(struct guided_path *path)
{
    path->is_flying = false;
    path->count = 0;
}

static struct spot spot_of_vehicle(const struct guided_path *path, const struct mesh_position *here)
{
    return spot_of(plane_project(&path->plane, here->point), here->height_m);
}

/* Only the stretch ahead is searched, because a path may cross itself or turn back. */
void guided_path_locate(struct guided_path *path, const struct mesh_position *here, double limit_m)
{
    struct spot vehicle = spot_of_vehicle(path, here);
    double from_m = path->flown_m;
    double best_m = from_m;
    double least_m = distance_m(vehicle, spot_at(path, from_m));

    limit_m = fmin(limit_m, guided_path_length_m(path));
    while (from_m < limit_m) {
        double to_m = fmin(guided_path_corner_after(path, from_m)->along_m, limit_m);
        struct spot from = spot_at(path, from_m);
        struct spot to = spot_at(path, to_m);
        double share = nearest_share(vehicle, from, to);
        double off_m = distance_m(vehicle, part_way(from, to, share));
        if (off_m < least_m) {
            least_m = off_m;
            best_m = from_m + share * (to_m - from_m);
        }
        from_m = to_m;
    }
    /* The margin keeps a reading valid that is taken a moment later. */
    path->is_on_line = least_m < FLEET_MEASURING_RADIUS_M - 1;
    path->flown_m = path->is_on_line ? best_m : path->flown_m;
}

double guided_path_corner_cut_m(const struct guided_path *path, const struct mesh_position *here,
                                double along_m)
{
    struct spot from = spot_of_vehicle(path, here);
    struct spot to = spot_at(path, along_m);
    double most_m = 0;

    for (const struct path_corner *corner = path->corners;
         corner < path->corners + path->count && corner->along_m < along_m; corner++) {
        if (corner->along_m >= path->flown_m) {
            struct spot spot = corner_spot(corner);
            most_m =
                fmax(most_m, distance_m(spot, part_way(from, to, nearest_share(spot, from, to))));
        }
    }
    return most_m;
}
