# shellcheck shell=bash
# The safety rules for pairs of radios, each with a change that breaks it. See ./run.

tested_by {unit,fleet}/pairs

mutant layers "pairs: statuses are repeated" ground/radio/status_repeater.c "radio != kept->radio &&" "radio == kept->radio &&"
mutant layers "pairs: repeats keep to the budget" ground/radio/status_repeater.c "status_repeater_count_sent(repeater, kept->length);" ""
mutant layers "pairs: a late radio is spared" ground/radio/status_repeater.c "!radio_watch_is_late(repeater->watch, radio)" "true"
mutant layers "pairs: a late vehicle sends less" vehicle/vehicle.c "vehicle->ground.has_late_radio &&" "false &&"
mutant layers "pairs: no work on a late radio" ground/fleet/radio_watch.c "if (radio_watch_is_late(watch, watched->radio))" "if (false)"
mutant layers "pairs: a radio is timed first" ground/fleet/radio_watch.c "TIMED_FOR_MS = 5000" "TIMED_FOR_MS = 0"
mutant layers "pairs: one NETID each" ground/fleet/radio_watch.c "has_two_vehicles || has_two_radios" "has_two_radios"
mutant layers "pairs: one radio must be shared" ground/fleet/radio_watch.c "if (is_cut_off_from_others(watch, vehicle))" "if (false)"
mutant layers "pairs: manual control allows for the delay" vehicle/radio/ground_contact.c "contact->has_pairs ?" "false ?"
mutant layers "pairs: no shared heights" core/mesh/radio/pairs.c "if (shares_heights)" "if (false)"
mutant layers "pairs: a descent goes first" ground/radio/status_repeater.c "DESCENT_WARNINGS = 3" "DESCENT_WARNINGS = 0"
