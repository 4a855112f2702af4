/* Figures on which the ground, the vehicles and the simulator must agree. */
#pragma once

/* Vehicle N flies at LOWEST + (N - 1) STEP, so this many fit under the ceiling. */
enum { FLEET_LOWEST_HEIGHT_M = 40, FLEET_HEIGHT_STEP_M = 10, FLEET_CEILING_M = 120 };
enum { FLEET_MAX_VEHICLES = (FLEET_CEILING_M - FLEET_LOWEST_HEIGHT_M) / FLEET_HEIGHT_STEP_M + 1 };

enum { FLEET_ENDURANCE_S = 25 * 60 };

/* Autopilot N talks to the first port + N times the step. */
enum { FLEET_AUTOPILOT_PORT = 14550, FLEET_PORT_STEP = 10 };

/* Simulated pads are in a row, from west to east. */
enum { FLEET_PAD_SPACING_M = 20 };
