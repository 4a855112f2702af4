# shellcheck shell=bash
# The rules on heights, each with a change that breaks it. See ./run.

tested_by fleet/{height,landing_site}

mutant layers "heights: the same spacing" core/flight/heights.c \
    "other_spacing_m == limits->layer_spacing_m" "other_spacing_m > 0"
mutant layers "heights: a stranger has no vote" core/flight/datum.c "limit_m + 2 * MARGIN_REACTION_DRIFT_M" "1000"
mutant layers "heights: disagreeing stays down" ground/checks/height_watch.c \
    "datum_excess_m(&band, altitude_m) != 0" "false"
mutant layers "heights: the site's elevation" ground/checks/height_watch.c "> MARGIN_ELEVATION_ERROR_M" "> 1000"
mutant layers "heights: listen after a restart" ground/checks/height_watch.c "LISTEN_MS = 3000" "LISTEN_MS = 0"
mutant layers "heights: the ground sends its band" ground/radio/downlink.c \
    "beacon->datum_band = height_watch_band(downlink->heights);" ""
mutant layers "heights: landed on other ground" ground/checks/landing_site.c "LEVEL_M = 2" "LEVEL_M = 200"
mutant layers "heights: a setting for the new place" ground/checks/landing_site.c "fabs(site->rise_m) > LEVEL_M" "false"
mutant layers "heights: a touchdown is recent" ground/checks/landing_site.c "landing->height_m = NAN;" ""
mutant layers "heights: a landing site is stored" sql/missions/vehicles.c "save_landing_site(db, record, err) &&" ""
mutant layers "heights: warm up first" vehicle/safety/height_check.c "!check->warm_up.is_over" "false"
mutant layers "heights: a good enough receiver" vehicle/safety/height_check.c "> needed_m" "> 1000 * needed_m"
mutant layers "heights: join no other heights" vehicle/safety/height_check.c "        check_pad(check);" ""
mutant layers "heights: report the parked height" vehicle/safety/height_check.c "(is_far_out ?" "(false ?"
mutant layers "heights: a drift goes home" vehicle/orders/failsafe.c "        watch_height(failsafe);" ""
mutant layers "heights: a drift is corrected" vehicle/safety/height_check.c "TRIM_M_S = 0.3" "TRIM_M_S = 0"
mutant layers "heights: a lone drift" vehicle/safety/height_check.c "check->fault = DRIFTED;" ""
mutant layers "heights: a jump is not corrected" vehicle/safety/own_datum.c "JUMP_M = 5" "JUMP_M = 500"
mutant swarm "heights: compare without the ground" vehicle/vehicle.c "height_check_hear_status(&vehicle->heights, status);" ""
mutant layers "heights: hot air is corrected" vehicle/safety/climb_trim.c "LARGEST_SCALE_ERROR = 0.15" "LARGEST_SCALE_ERROR = 0"
mutant layers "heights: the correction allows for its lag" vehicle/safety/climb_trim.c "LEVEL_LAG_MS = 10000" "LEVEL_LAG_MS = 2500"
mutant layers "heights: a poor altitude is left out" vehicle/safety/own_datum.c "is_poor || isnan" "(is_poor && false) || isnan"
mutant layers "heights: a poor altitude goes home" vehicle/safety/height_check.c "POOR_ALTITUDE_MS = 20000" "POOR_ALTITUDE_MS = 2000000"
mutant layers "heights: another spacing is not ready" vehicle/safety/readiness.c "readiness->ground->has_other_spacing" "false"
mutant layers "heights: a check is no flight" ground/checks/landing_site.c "status->hindrance != HINDRANCE_PREFLIGHT_CHECK" "true"
mutant layers "heights: a glitch raises no floor" vehicle/safety/height_check.c ">= LASTING_DISAGREEMENT_MS" ">= 0"
mutant layers "heights: a landing outlasts a restart" ground/fleet/fleet_vehicle.c "|| record->is_landing_due" ""
