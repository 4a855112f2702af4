# shellcheck shell=bash
# The rules about the autopilot's firmware, parameters and system id. See ./run.

tested_by fleet/firmware unit/parameters

copter=vehicle/autopilot/ardupilot

mutant layers "firmware: old versions are refused" $copter/copter_firmware.c "minor >= OLDEST_MINOR" "true"
mutant layers "firmware: no commands for another autopilot" vehicle/autopilot/identity.c \
    "identity->firmware.support == FIRMWARE_SUPPORTED);" "true);"
mutant layers "firmware: new names are in metres" $copter/copter_parameters.c \
    "MAVLINK_CM_PER_M }, { new, 1 }" "MAVLINK_CM_PER_M }, { new, 100 }"
mutant layers "firmware: heartbeats have their own id" vehicle/autopilot/link.c "HEARTBEAT_ID_BASE = 160" "HEARTBEAT_ID_BASE = 0"
mutant layers "firmware: no range of ids is watched" $copter/copter_parameters.c \
    "value <= facts->heartbeat_id ? value : 0" "value"
mutant layers "firmware: a clash of ids keeps it down" vehicle/safety/readiness.c "link_has_id_clash(&autopilot->link)" "false"
mutant layers "firmware: a clash of ids sends it home" vehicle/autopilot/autopilot.c "link_has_id_clash(&autopilot->link)" "false"
mutant layers "firmware: a wrong watched id sends it home" vehicle/autopilot/autopilot.c \
    "autopilot->parameters.watches_other_id" "false"
mutant layers "firmware: pre-arm checks keep it down" vehicle/safety/readiness.c "autopilot->prearm.passes" "true"
mutant layers "firmware: voltage limits fit the pack" $copter/copter_parameters.c "fits ? value : usual_v" "value"
mutant layers "firmware: no voltage for a doubtful pack" $copter/copter_parameters.c "facts->is_pack_in_doubt" "false"
mutant layers "firmware: the circle holds the site" $copter/copter_fence_judges.c "!enforces(facts, CIRCLE)" "true"
mutant layers "firmware: an outgrown circle sends it home" vehicle/orders/failsafe.c \
    "autopilot->parameters.is_circle_too_small" "false"
mutant layers "firmware: the fence's ceiling leaves room" $copter/copter_fence_judges.c "!enforces(facts, CEILING)" "true"
mutant layers "firmware: no faster than the margins assume" $copter/copter_parameters.c "value > self->most" "false"
mutant layers "firmware: the side margin is limited" $copter/copter_fence_judges.c "value == 0 ?" "true ?"
mutant layers "firmware: the circle allows for the side margin" $copter/copter_fence_judges.c "own_m > 0" "false"
mutant layers "firmware: a slow stream is asked for" vehicle/autopilot/autopilot.c "autopilot->is_stream_slow[i]" "false"
mutant layers "firmware: the check measures the site" vehicle/vehicle.c "geofence_describe_site(&vehicle->geofence);" ""
mutant layers "firmware: the check waits for the zones" vehicle/preflight_check.c "!geofence_is_current(check->geofence)" "false"
