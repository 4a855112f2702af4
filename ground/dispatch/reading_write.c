#include "ground/dispatch/reading_write.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/text.h"

/* The caller frees the text. */
static char *describe(const struct mesh_measurement *measurement, bool is_manual)
{
    char *what =
        is_manual ? text_format("by hand") : text_format("point %" PRId64, measurement->point_id);
    char *message =
        text_format("Vehicle %" PRIu32 " measured %s: %s %.4g %s.", measurement->vehicle_id, what,
                    measurement->magnitude, measurement->value, measurement->unit);

    free(what);
    return message;
}

struct reading_write reading_write_of(struct store_work work, struct fleet_vehicle *vehicle,
                                      const struct mesh_measurement *measurement, int64_t now_ms)
{
    work.is_pending = &vehicle->is_storing_reading;
    return (struct reading_write){
        .work = work,
        .vehicle = vehicle,
        .heard_ms = now_ms,
        .measurement = *measurement,
    };
}

bool reading_write_add_event(struct reading_write *write, bool is_manual, struct db *db,
                             struct error *err)
{
    const struct mesh_measurement *measurement = &write->measurement;

    /* These outlast a failed commit, which may have reached the disk all the same. */
    write->is_new = true;
    write->work.mission_id = measurement->mission_id;

    char *message = describe(measurement, is_manual);
    const struct mission_event event = {
        measurement->mission_id,
        write->heard_ms,
        measurement->vehicle_id,
        measurement->point_id,
        is_manual ? "measured_by_hand" : "measured",
        message,
    };
    const struct reading_key key = { measurement->mission_id, measurement->point_id,
                                     .time_ms = measurement->time_ms };
    bool ok =
        missions_add_event(db, &event, err) && readings_load_message(db, key, &write->message, err);
    free(message);
    return ok;
}

void reading_write_acknowledge(const struct reading_write *write, bool is_manual,
                               struct receipts *receipts, struct delivery *delivery)
{
    const struct mesh_measurement *measurement = &write->measurement;

    receipts_add(receipts, measurement->vehicle_id, measurement->order_id);
    if (write->is_new) {
        char *message = describe(measurement, is_manual);
        journal_log(measurement->mission_id, message);
        free(message);
        delivery_send(delivery, &write->message);
    }
}
