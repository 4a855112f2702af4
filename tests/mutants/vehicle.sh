# shellcheck shell=bash
# The vehicle's safety rules, each with a change that breaks it. See ./run.

tested_by fleet/{safety,vehicle_disk,fence,manual,traffic,swarm,double_fault,returns,firmware} unit/{mesh,slot}

mutant layers "one datum" vehicle/autopilot/autopilot.c "items[i].height_m - autopilot->pad_height_m" "items[i].height_m"
mutant layers "return on a lost link" vehicle/orders/failsafe.c \
    "ground_contact_outage_ms(failsafe->ground) >= RETURN_AFTER_MS" "false"
mutant layers "the autopilot's failsafes" vehicle/autopilot/parameters.c "return parameters->are_safe;" \
    "return parameters->are_safe || !parameters->facts.may_set;"
mutant layers "return from a hover" vehicle/autopilot/ardupilot/copter_parameters.c "(int)value & harmless" "(int)value & (harmless | 16)"
mutant layers "return at its own height" vehicle/autopilot/ardupilot/copter_parameters.c "facts->heights.return_m *" "70 *"
mutant layers "give way to a pilot" vehicle/orders/failsafe.c "autopilot->mode_is_ours ||" "true ||"
mutant layers "keep to the slot" vehicle/vehicle.c "vehicle_clock_is_locked(&vehicle->clock)" "true"
mutant layers "results outlast a restart" vehicle/radio/outbox.c "const char *line = store.saved" "const char *line = NULL"
mutant layers "legs go round zones" vehicle/safety/geofence.c "is_straight_down ? NULL : geofence->router" "NULL"
mutant layers "returns go round zones" vehicle/autopilot/ardupilot/copter_parameters.c "EXACTLY(PLANNER_DIJKSTRA)" "EXACTLY(0)"
mutant layers "a changed fence stops a flight" vehicle/orders/failsafe.c "watch_zones(failsafe);" ""
mutant layers "manual control keeps off the others" vehicle/manual/limits.c "!is_clear_of(separation, around, other, spot)" "false"
mutant swarm "claims keep off each other" vehicle/traffic/obstacles.c "return gap_m < clearance_m" "return false"
mutant swarm "a claim waits to be heard" vehicle/traffic/acknowledgements.c "ack->acked_cycle >= cycle" "true"
mutant swarm "no claims while unheard" vehicle/traffic/acknowledgements.c \
    "return acknowledgements_are_steady(acks, is_only_vehicle)" "return true || 0"
mutant swarm "no further than the claim" vehicle/traffic/advance.c "setpoint.place = held->head" \
    "setpoint.place = course->leg.is_set ? course->leg.end : held->head"
mutant swarm "a silent vehicle keeps its claim" vehicle/traffic/obstacles.c "silent_s < vacated_s" "false"
mutant swarm "a silent vehicle keeps its pad" vehicle/traffic/obstacles.c \
    "silent_s < obstacles_longest_return_s(config, other, has_zones)" "false"
mutant swarm "step aside" vehicle/traffic/advance.c "advance->request_priority = claimant->priority" ""
mutant swarm "return when nobody hears" vehicle/orders/failsafe.c "watch_fleet_contact(failsafe);" ""
mutant swarm "a swarm's time runs out" vehicle/swarm/swarm.c "swarm->order.autonomy_s" "100000"
mutant swarm "a dead vehicle's bids lapse" vehicle/swarm/auction.c "BID_LAPSES_MS = 10000" "BID_LAPSES_MS = 100000000"
mutant layers "a stop waits for no disk" vehicle/orders/held_order.c "orders_is_work(order) &&" ""
mutant layers "work waits for an edit" vehicle/orders/held_order.c "orders_is_work(order) &&" "false &&"
mutant layers "work outwaits no stuck disk" vehicle/orders/held_order.c "overrun_ms < 0 &&" ""
mutant layers "a failed save is retried" vehicle/radio/outbox.c "needs_retry = !outbox->is_saved" "needs_retry = false"
mutant layers "a change during a save is saved" vehicle/common/repeated_job.c "if (repeated->is_wanted_again)" "if (false)"
mutant layers "no flight with a stale pilot" vehicle/orders/orders.c "!outbox_has_stale_pilot(orders->outbox)" "true"
mutant layers "no driving by an old position" vehicle/manual/manual.c "autopilot_has_fresh_position(manual->autopilot)" "true"
