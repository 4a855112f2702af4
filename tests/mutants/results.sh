# shellcheck shell=bash
# The rules that keep readings whole and true, each with a change that breaks it. See ./run.

tested_by unit/batch fleet/results

mutant layers "results: a damaged batch is refused" core/results/batch.c \
    "batch->id == id_of(batch)" "true"
mutant layers "results: no unreadable result is queued" vehicle/radio/result_queue.c \
    "batch_unpack(&batch, unpacked) == 0" "false"

tested_by fleet/results

mutant layers "results: kept until they are stored" vehicle/radio/result_queue.c \
    "if (receipt->missing_blocks) {" "if (false) {"
mutant layers "results: a receipt is for one batch" ground/dispatch/result_batches.c \
    "inbox->is_stored &= piece->batch_id == inbox->receiver.batch.id;" ""
mutant layers "results: the queue outlasts a restart" vehicle/radio/result_log.c \
    "read_batch(line, stored_number, list);" ""
mutant layers "results: a full queue refuses a report" vehicle/radio/result_queue.c \
    "queue->list.count + count <= RESULT_QUEUE_CAPACITY" "true"
mutant layers "results: a stamp keeps its time" vehicle/script/lua_report.c \
    "return *stamp;" "return stamp_now(lua, bindings);"
mutant layers "results: no place for a reading on the pad" vehicle/script/lua_sensors.c \
    "lua_pcall(lua, 0, 1, 0);" "if (lua_pcall(lua, 0, 1, 0)) lua_pushnil(lua);"
mutant layers "results: a policy gets one magnitude" sql/missions/queue.c \
    "needs->magnitude_count > 0 ?" "false ?"

tested_by fleet/sensors

mutant layers "sensors: readings are calibrated" vehicle/script/lua_sensors.c \
    "value * calibration->gain + calibration->offset" "value"
mutant layers "sensors: work needs its magnitudes" core/equipment/equipment.c \
    "!equipment_find(equipment, needs->magnitudes[i])" "false"
