# shellcheck shell=bash
# The ground's rules over terrain, each with a change that breaks it. See ./run.

tested_by fleet/terrain/{lift,clearance}

mutant layers "lift: the cruise height clears the ground" ground/terrain/flight_ground.c \
    "cruise_m >= band_over_range(limits, ground->all).floor_m &&" ""
mutant layers "lift: the work clears the ground" ground/terrain/flight_ground.c \
    "space.low_m >= band_over_range(limits, ground->work).floor_m &&" ""
mutant layers "lift: high work returns under the ceiling" ground/terrain/flight_ground.c \
    "fmax(return_m, space_at(ground, cruise_m).high_m)" "return_m"
mutant layers "lift: the RTL height is under the ceiling" ground/terrain/flight_ground.c \
    "? heights_return_m(limits, id) : cruise_m" "? cruise_m : cruise_m"
mutant layers "lift: detours count" ground/terrain/flight_ground.c "zones->count > 0 &&" "false &&"
mutant layers "lift: a barred point is not flown" ground/checks/battery.c \
    "return !flight_ground_allows(&ground, &battery->fleet->limits);" "return false;"
mutant layers "lift: by way of the pad" ground/airspace/airspace.c \
    "wanted.via_pad = airspace_is_terrain_in_the_way(airspace, vehicle, to, space);" ""
mutant layers "lift: above a parked vehicle" ground/checks/reachability.c "space->low_m < floor_m &&" "false &&"
mutant layers "lift: a keep-out area's top" ground/checks/reachability.c \
    "spans[i] = lift_span_where(spans[i], limits, clears_zones, attempt);" ""
mutant layers "lift: it changes only when all are down" ground/dispatch/terrain_watch.c \
    "review_need_to_land(watch);" "choose_lift(watch);"
mutant layers "lift: the fleet lands for another" ground/dispatch/terrain_watch.c \
    "watch->needs_landing = needs_landing;" ""
mutant layers "lift: standing requests take turns" ground/dispatch/terrain_watch.c "10 * 60000" "1000 * 60000"
mutant layers "lift: a restart keeps it" ground/dispatch/terrain_watch.c \
    "    fleet_state_set_lift(watch->fleet, lift_m);
    watch->down_ms" "    watch->down_ms"
mutant layers "lift: flying vehicles know best" ground/dispatch/terrain_watch.c "other && !is_lift_in_use" "false"
mutant layers "lift: a changed model waits" ground/dispatch/terrain_watch.c \
    "(!watch->has_read_site || is_fleet_down(watch->fleet))" "true"
mutant layers "lift: changed zones may wait" ground/dispatch/terrain_watch.c \
    "return !watch->are_zones_held_back;" "return true;"
mutant layers "lift: a swarm gets only points in reach" ground/assign/swarm_auction.c \
    "point->barred_vehicles & widest" "false"
mutant layers "lift: a path is cut into steps" ground/requests/work_plan.c "cut_into_steps(&wish, items);" ""
mutant layers "lift: the battery counts a low pad" ground/checks/battery.c \
    "limits->has_terrain ? vehicle->pad_height_m : 0" "0"
mutant layers "lift: no landing on a steep slope" ground/terrain/ground_checks.c "LANDING_DEG = 15" "LANDING_DEG = 89"
mutant layers "lift: pad-height suits the model" ground/terrain/ground_checks.c "> MARGIN_PAD_HEIGHT_M" "> 1000"
mutant layers "lift: the ground must be known" ground/terrain/ground_checks.c "fleet->config->needs_known_ground &&" "false &&"
mutant layers "lift: the ground must stay known" ground/dispatch/terrain_watch.c \
    "(!is_down && ground_checks_is_ground_unknown(fleet))" "false"
mutant layers "lift: it is on disk before a launch" ground/dispatch/terrain_watch.c \
    "return watch->is_storing_lift || " "return "
mutant layers "lift: a flying vehicle must state it" ground/dispatch/terrain_watch.c \
    "is_unstated = is_any_terrain_unstated(fleet)" "is_unstated = false"
mutant layers "lift: a wrong pad-height narrows the band" ground/terrain/flight_ground.c \
    "excess_m = vehicle->height_excess_m" "excess_m = 0"
mutant layers "lift: a barred vehicle stays out of the swarm" ground/assign/swarm_auction.c \
    "return auction->barred_vehicles & fleet_vehicle_bit(vehicle);" "return false;"
