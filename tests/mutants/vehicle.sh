# shellcheck shell=bash
# The vehicle's safety rules, each with a change that breaks it. See ./run.

mutant layers "one datum" vehicle/script/lua_autopilot.c "0 : vehicle->config.pad_height_m" "0 : 0"
mutant layers "return on a lost link" vehicle/safety/failsafe.c "silent_ms >= RETURN_AFTER_MS" "false"
mutant layers "the autopilot's failsafes" vehicle/autopilot/ardupilot_parameters.c "if (!is_right(parameters, self, i))" \
    "if (!is_right(parameters, self, i) && parameters->may_set)"
mutant layers "return from a hover" vehicle/autopilot/ardupilot_parameters.c " | OPTION_CONTINUE_IF_PILOTED" ""
mutant layers "return at its own height" vehicle/autopilot/ardupilot_parameters.c "parameters->return_height_m *" "70 *"
mutant layers "give way to a pilot" vehicle/safety/failsafe.c "autopilot->mode_is_ours ||" "true ||"
mutant layers "keep to the slot" vehicle/radio/status.c \
    "clock_sync_is_sure(&vehicle->clock_sync, vehicle->now_ms)" "true"
mutant layers "results outlast a restart" vehicle/radio/outbox.c "const char *line = store.saved" "const char *line = NULL"
mutant layers "legs go round zones" vehicle/safety/zones.c "is_over_it ? NULL : vehicle->fence.router" "NULL"
mutant layers "returns go round zones" vehicle/autopilot/ardupilot_parameters.c "return PLANNER_DIJKSTRA" "return 0"
mutant layers "a changed fence stops a flight" vehicle/safety/failsafe.c "watch_fence(vehicle);" ""
mutant layers "a driver keeps off the others" vehicle/manual/limits.c "!is_clear_of(outlook, other, spot)" "false"
mutant swarm "claims keep off each other" vehicle/traffic/obstacles.c "return gap_m < clearance_m" "return false"
mutant swarm "a claim waits to be heard" vehicle/traffic/acknowledgements.c "companion->acked_cycle >= cycle" "true"
mutant swarm "no claims while unheard" vehicle/traffic/acknowledgements.c "return company_is_present(vehicle)" "return true || 0"
mutant swarm "no further than the claim" vehicle/traffic/advance.c "steering->aim = held->head" \
    "steering->aim = steering->leg.is_set ? steering->leg.end : held->head"
mutant swarm "a silent one keeps its claim" vehicle/traffic/obstacles.c "silent_s < heights_leaving_s" "false && heights_leaving_s"
mutant swarm "and its pad" vehicle/traffic/obstacles.c "silent_s < longest_return_s(vehicle, other)" "false"
mutant swarm "step aside" vehicle/traffic/advance.c "steering->request_priority = asker->priority" ""
mutant swarm "return when nobody hears" vehicle/safety/failsafe.c "watch_company(vehicle);" ""
mutant swarm "a swarm's time runs out" vehicle/swarm/swarm.c "vehicle->swarm.order.autonomy_s" "100000"
mutant swarm "a dead one's points lapse" vehicle/swarm/points.c "HOLDING_LAPSES_MS = 10000" "HOLDING_LAPSES_MS = 100000000"
