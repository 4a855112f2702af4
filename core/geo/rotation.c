#include "core/geo/rotation.h"

#include <math.h>

/* The cosine of a pitch that counts as vertical. */
static const double VERTICAL = 1e-5;

struct rotation rotation_then(struct rotation outer, struct rotation inner)
{
    struct rotation a = outer;
    struct rotation b = inner;

    return (struct rotation){
        a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
        a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
        a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
        a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
    };
}

static struct rotation roll_of(struct angles angles)
{
    return (struct rotation){ cos(angles.roll_rad / 2), .x = sin(angles.roll_rad / 2) };
}

static struct rotation pitch_of(struct angles angles)
{
    return (struct rotation){ cos(angles.pitch_rad / 2), .y = sin(angles.pitch_rad / 2) };
}

static struct rotation yaw_of(struct angles angles)
{
    return (struct rotation){ cos(angles.yaw_rad / 2), .z = sin(angles.yaw_rad / 2) };
}

struct rotation rotation_of_aircraft(struct angles angles)
{
    return rotation_then(yaw_of(angles), rotation_then(pitch_of(angles), roll_of(angles)));
}

struct rotation rotation_of_camera(struct angles angles)
{
    return rotation_then(yaw_of(angles), rotation_then(roll_of(angles), pitch_of(angles)));
}

struct direction {
    double north, east, down;
};

struct axes {
    struct direction forward, right, down;
};

static struct axes axes_of(struct rotation q)
{
    double ww = q.w * q.w;
    double xx = q.x * q.x;
    double yy = q.y * q.y;
    double zz = q.z * q.z;

    return (struct axes){
        { ww + xx - yy - zz, 2 * (q.x * q.y + q.w * q.z), 2 * (q.x * q.z - q.w * q.y) },
        { 2 * (q.x * q.y - q.w * q.z), ww - xx + yy - zz, 2 * (q.y * q.z + q.w * q.x) },
        { 2 * (q.x * q.z + q.w * q.y), 2 * (q.y * q.z - q.w * q.x), ww - xx - yy + zz },
    };
}

struct angles rotation_to_aircraft(struct rotation rotation)
{
    struct axes axes = axes_of(rotation);
    double level = hypot(axes.forward.north, axes.forward.east);
    double pitch_rad = atan2(-axes.forward.down, level);

    if (level < VERTICAL) {
        return (struct angles){ 0, pitch_rad, atan2(-axes.right.north, axes.right.east) };
    }
    return (struct angles){ atan2(axes.right.down, axes.down.down), pitch_rad,
                            atan2(axes.forward.east, axes.forward.north) };
}

struct angles rotation_to_camera(struct rotation rotation)
{
    struct axes axes = axes_of(rotation);

    return (struct angles){ atan2(axes.right.down, hypot(axes.right.north, axes.right.east)),
                            atan2(-axes.forward.down, axes.down.down),
                            atan2(-axes.right.north, axes.right.east) };
}
