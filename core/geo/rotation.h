/* The attitude of an aircraft or a camera. Axes are forward, right and down, and a rotation is
 * counted from north, east and down. */
#pragma once

/* A unit quaternion. */
struct rotation {
    double w, x, y, z;
};

struct angles {
    double roll_rad, pitch_rad, yaw_rad;
};

/* Turns by `outer`, and then by `inner` about the axes that `outer` has turned. */
struct rotation rotation_then(struct rotation outer, struct rotation inner);

/* An aircraft's angles are applied in the order yaw, pitch, roll. With the nose straight up or
 * down, roll and yaw cannot be told apart, and the roll is given as 0. */
struct rotation rotation_of_aircraft(struct angles angles);
struct angles rotation_to_aircraft(struct rotation rotation);

/* A camera's angles are applied in the order yaw, roll, pitch, as a gimbal's motors are. Unlike an
 * aircraft's angles, they stay meaningful when the camera looks straight down. */
struct rotation rotation_of_camera(struct angles angles);
struct angles rotation_to_camera(struct rotation rotation);
