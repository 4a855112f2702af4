# shellcheck shell=bash
# The simulated ground, and the band as the seeded hills see it. See ./run.

tested_by unit/copter

mutant layers "hills: flying into the ground is a crash" vehicle/sim/arducopter/copter.c \
    "CRASH_ABOVE_M_S = 2" "CRASH_ABOVE_M_S = 200"

tested_by

mutant layers "hills: the true clearance" core/flight/band.c "ground.high_m + limits" "ground.high_m - 10 + limits"
mutant layers "hills: the true ceiling" core/flight/band.c "ground.low_m + limits" "ground.low_m + 10 + limits"
mutant layers "hills: a point in reach is flown" core/flight/band.c "ground.low_m + limits" "ground.low_m - 50 + limits"
