# shellcheck shell=bash
# The rules for which text a vehicle flies, each with a change that breaks it. See ./run.

tested_by fleet/{script_transfer,old_vehicle}

mutant layers "scripts: work waits for its text" ground/scripts/script_sender.c \
    "return is_admitted;" "return true;"
mutant layers "scripts: no replayed offers" vehicle/script/sync/received_scripts.c \
    "offer->boot_ids[i] == received->config->boot_id" "true"
mutant layers "scripts: one text for one order" vehicle/script/protocol.c \
    "is_work && protocol->work_choice &&" "false &&"
mutant layers "scripts: a restart loses no text" ground/scripts/script_sender.c \
    "status->boot_id != vehicle->service.boot_id" "false"
mutant layers "scripts: no work for 0.1.0" core/mesh/decode.c \
    "!(wire->flags & FLAG_UPGRADED)" "false"
mutant layers "scripts: a swarm waits for its text" ground/dispatch/dispatch.c \
    "mission && vehicle->status.mode != MODE_MEASURING" "false"
mutant layers "scripts: silent vehicles leave room" ground/radio/downlink.c \
    "MOST_SLOTS_WITHOUT_SCRIPTS = 3" "MOST_SLOTS_WITHOUT_SCRIPTS = 100000"
mutant layers "scripts: a run survives a restart" vehicle/script/sync/flown_scripts.c \
    "if (run->mission_id)" "if (false)"

tested_by fleet/work/mistakes

mutant layers "blame: excuses run out" ground/missions/progress.c "MAX_EXCUSED_FAILURES = 7" "MAX_EXCUSED_FAILURES = 7000"
