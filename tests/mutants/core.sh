# shellcheck shell=bash
# The safety rules in code that the ground and the vehicle share, each with a change that breaks it. See ./run.

tested_by unit/{mesh,slot} fleet/{safety,vehicle_disk,battery,height}

mutant layers "ceiling" core/flight/heights.c "((double)id - 1);" "((double)id - 1) * 1.2;"
mutant layers "weak packs" core/flight/performance.c "used_pct >= MEANINGFUL_USE_PCT" "false"
mutant layers "keep to the budget" core/mesh/node.c "node->bytes_left -= length + TAG_FIELD_BYTES" ""
mutant layers "no replays" core/mesh/node.c "message->stamp_ms <= peer->stamp_ms ||" ""
mutant layers "no sending after a stall" core/mesh/node.c "node->turn_began_ms + elapsed_ms" "node->turn_began_ms"
mutant layers "a failing disk leaves land.lua" core/script/script_set.c "&& is_needed_to_land(path)" "&& false"
