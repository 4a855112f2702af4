#include "ground/record/delivery.h"

#include <stdlib.h>

#include "core/base/log.h"
#include "core/base/memory.h"
#include "ground/record/history_view.h"

enum { BATCH_SIZE = 100 };

/* A mark waits to share a commit. If it is lost, the reading is only looked up again in the
 * history. */
enum { MARK_DELAY_MS = 10000 };

struct mark_write {
    struct store_work work;
    size_t count;
    struct reading_key keys[BATCH_SIZE];
};

struct look_task {
    struct store_work work;
    struct delivery *delivery;
    const struct ground_config *config;
    bool has_history;
    int64_t activity;
    struct reading_message *readings;
    size_t count;
    bool is_stored[BATCH_SIZE];
};

static bool store_marks(struct store_work *work, struct db *db, struct error *err)
{
    const struct mark_write *write = (struct mark_write *)work;
    bool ok = true;

    for (size_t i = 0; ok && i < write->count; i++) {
        ok = readings_mark_delivered(db, write->keys[i], err);
    }
    return ok;
}

static void mark_stored_readings(struct delivery *delivery, const struct look_task *look)
{
    struct mark_write *write = memory_new(1, sizeof *write);
    bool can_wait = look->has_history && look->count < BATCH_SIZE;

    write->work = (struct store_work){ .run = store_marks,
                                       .is_pending = &delivery->is_marking,
                                       .delay_ms = can_wait ? MARK_DELAY_MS : 0 };
    for (size_t i = 0; i < look->count; i++) {
        if (look->is_stored[i]) {
            write->keys[write->count++] = look->readings[i].key;
        }
    }
    if (write->count == BATCH_SIZE) {
        delivery->look_ms = 0; /* More may be waiting than one look in each period can take. */
    }
    if (write->count > 0) {
        store_write(delivery->store, &write->work);
    } else {
        free(write);
    }
}

static bool look_up_readings(struct store_work *work, struct db *db, struct error *err)
{
    struct look_task *look = (struct look_task *)work;
    struct history_view view = { 0 };
    bool ok = readings_load_undelivered(db, BATCH_SIZE, &look->readings, &look->count, err) &&
              history_view_open(&view, look->config, err);

    for (size_t i = 0; ok && view.db && i < look->count; i++) {
        const struct reading_message *reading = &look->readings[i];
        const struct stream_name stream = { reading->key.mission_id, reading->task_id,
                                            STREAM_SENSOR, reading->sensor_id };
        ok = history_view_has_reading(&view, stream, reading->key.time_ms, reading->key.sequence,
                                      &look->is_stored[i], err);
    }
    look->has_history = view.db;
    look->activity = view.activity;
    history_view_close(&view);
    return ok;
}

/* Returns BATCH_SIZE unless the look has found that the reading is missing. */
static size_t find_missing(const struct look_task *look, const struct reading_message *reading)
{
    for (size_t i = 0; i < look->count; i++) {
        const struct reading_message *other = &look->readings[i];
        if (!look->is_stored[i] && other->task_id == reading->task_id &&
            other->key.time_ms == reading->key.time_ms &&
            other->key.sequence == reading->key.sequence) {
            return i;
        }
    }
    return BATCH_SIZE;
}

static void forget_readings_that_arrived(struct delivery *delivery, const struct look_task *look)
{
    size_t kept = 0;

    for (size_t i = 0; i < delivery->missing_count; i++) {
        if (find_missing(look, &delivery->missing[i]) < BATCH_SIZE) {
            delivery->missing[kept++] = delivery->missing[i];
        }
    }
    delivery->missing_count = kept;
}

static void send_missing(struct delivery *delivery, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        delivery_send(delivery, &delivery->missing[i]);
    }
}

static void start_waiting(struct delivery *delivery, const struct look_task *look)
{
    for (size_t i = 0; i < look->count; i++) {
        if (!look->is_stored[i]) {
            delivery->missing[delivery->missing_count++] = look->readings[i];
        }
    }
    delivery->timer = resend_timer_start(look->config, delivery->fleet->now_ms, look->activity);
    if (delivery->has_backlog) {
        send_missing(delivery, delivery->missing_count);
    }
    delivery->has_backlog &= look->count == BATCH_SIZE;
}

static void stop_waiting(struct delivery *delivery, struct look_task *look)
{
    while (delivery->missing_count > 0) {
        size_t index = find_missing(look, &delivery->missing[--delivery->missing_count]);
        if (index < BATCH_SIZE) {
            look->is_stored[index] = true;
        }
    }
}

static void keep_waiting(struct delivery *delivery, struct look_task *look)
{
    enum resend_step step =
        resend_timer_step(&delivery->timer, look->config, delivery->fleet->now_ms, look->activity);

    if (step == RESEND_NEVER) {
        log_warning("ingest rejects or prunes %zu of our readings, so only fleet.db has them",
                    delivery->missing_count);
        stop_waiting(delivery, look);
    } else if (step != RESEND_NOT_YET) {
        send_missing(delivery, step == RESEND_ALL ? delivery->missing_count : 1);
        delivery->has_backlog |= look->count == BATCH_SIZE;
    }
}

/* After a failure, the next look tries again. */
static void act_on_look(struct store_work *work, const struct error *failure)
{
    struct look_task *look = (struct look_task *)work;
    struct delivery *delivery = look->delivery;

    if (failure) {
        return;
    }
    delivery->has_work = look->count > 0;
    delivery->has_history = look->has_history;
    forget_readings_that_arrived(delivery, look);
    if (delivery->missing_count == 0) {
        start_waiting(delivery, look);
    }
    if (delivery->missing_count > 0 && delivery->broker_has_all) {
        (look->has_history ? keep_waiting : stop_waiting)(delivery, look);
    }
    mark_stored_readings(delivery, look);
}

static void release_look(struct store_work *work)
{
    free(((struct look_task *)work)->readings);
}

static void add_look(struct delivery *delivery)
{
    const struct fleet_state *fleet = delivery->fleet;
    struct look_task *look = memory_new(1, sizeof *look);

    *look = (struct look_task){
        .work = { .run = look_up_readings,
                  .finish = act_on_look,
                  .release = release_look,
                  .is_pending = &delivery->is_looking },
        .delivery = delivery,
        .config = fleet->config,
    };
    delivery->look_ms =
        fleet->now_ms + ground_config_real_ms(fleet->config, HISTORY_VIEW_PERIOD_MS);
    store_add_task(delivery->store, &look->work);
}

void delivery_open(struct delivery *delivery)
{
    delivery->missing = memory_new(BATCH_SIZE, sizeof *delivery->missing);
    delivery->has_work = true;
    delivery->has_backlog = true;
    add_look(delivery);
}

void delivery_release(struct delivery *delivery)
{
    free(delivery->missing);
}

void delivery_send(struct delivery *delivery, const struct reading_message *reading)
{
    if (reading->count == 0) {
        return;
    }
    delivery->has_work = true;
    delivery->broker_has_all = false;
    publisher_send_reading(delivery->publisher, reading);
}

void delivery_note_acknowledged(struct delivery *delivery)
{
    if (!delivery->broker_has_all && !delivery->has_history) {
        delivery->look_ms = 0; /* There is no ingest here to wait for. */
    }
    delivery->broker_has_all = true;
}

void delivery_step(struct delivery *delivery)
{
    if (delivery->has_work && !delivery->is_looking && !delivery->is_marking &&
        delivery->fleet->now_ms >= delivery->look_ms) {
        add_look(delivery);
    }
}
