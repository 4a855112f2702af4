#include "core/teleop/frames.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "core/base/text.h"
#include "core/teleop/unpack.h"

enum { IDENTITY, FIRST_GAP, TYPE, SECOND_GAP, FIRST_PAYLOAD };

/* Copies as much as fits. A nil, which .NET writes for a null string, counts as empty text. */
static bool read_text(msgpack_object value, char *text, size_t size)
{
    bool is_text = value.type == MSGPACK_OBJECT_STR;

    snprintf(text, size, "%.*s", is_text ? (int)value.via.str.size : 0,
             is_text ? value.via.str.ptr : "");
    text_repair_utf8(text, strlen(text));
    return is_text || value.type == MSGPACK_OBJECT_NIL;
}

/* Accepts integers too, because JavaScript writes a whole number as an integer. Returns NAN for
 * anything that is not a number. */
static double read_number(msgpack_object value)
{
    switch (value.type) {
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        return value.via.f64;
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
        return (double)value.via.u64;
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        return (double)value.via.i64;
    default:
        return NAN;
    }
}

static bool read_identity(msgpack_object map, struct teleop_identity *identity, struct error *err)
{
    msgpack_object id = unpack_member(map, "Id");

    if (id.type != MSGPACK_OBJECT_STR || id.via.str.size != sizeof identity->id - 1) {
        return FAIL(err, ERROR_INVALID, "bad_frame", "its Id is not a UUID of 36 characters");
    }
    return (read_text(id, identity->id, sizeof identity->id) &&
            read_text(unpack_member(map, "Name"), identity->name, sizeof identity->name)) ||
           FAIL(err, ERROR_INVALID, "bad_frame", "its Name is not text");
}

static bool read_move(msgpack_object map, struct teleop_move *move, struct error *err)
{
    msgpack_object stick = unpack_member(map, "Vector2");
    msgpack_object keys = unpack_member(map, "PressedKeys");

    move->x = read_number(unpack_member(stick, "X"));
    move->y = read_number(unpack_member(stick, "Y"));
    if (!(fabs(move->x) <= 1 && fabs(move->y) <= 1)) {
        return FAIL(err, ERROR_INVALID, "bad_frame", "its Vector2 needs X and Y, from -1 to 1");
    }
    return (read_text(keys, move->keys, sizeof move->keys) &&
            (keys.type == MSGPACK_OBJECT_NIL || keys.via.str.size <= TELEOP_MAX_KEYS_BYTES)) ||
           FAIL(err, ERROR_INVALID, "bad_frame", "its PressedKeys is not text of up to %d bytes",
                TELEOP_MAX_KEYS_BYTES);
}

static bool read_alert(msgpack_object map, struct teleop_alert *alert, struct error *err)
{
    double time_s = read_number(unpack_member(map, "Timestamp"));
    bool ok = fabs(time_s) < 1e15 &&
              read_text(unpack_member(map, "Message"), alert->message, sizeof alert->message);

    alert->time_s = ok ? (int64_t)time_s : 0;
    return ok || FAIL(err, ERROR_INVALID, "bad_frame", "it needs a Timestamp and a Message");
}

static bool read_frame(const struct teleop_frame *frames, size_t index,
                       struct teleop_message *message, struct error *err)
{
    msgpack_unpacked map = { 0 };
    struct error why;
    bool ok =
        (frames[index].length <= TELEOP_MAX_FRAME_BYTES ||
         FAIL(&why, ERROR_TOO_LARGE, "bad_frame", "it is over %d bytes", TELEOP_MAX_FRAME_BYTES)) &&
        unpack_map(frames[index].bytes, frames[index].length, &map, &why);

    if (ok && index == IDENTITY) {
        ok = read_identity(map.data, &message->sender, &why);
    } else if (ok && message->type == TELEOP_MOVE) {
        ok = read_move(map.data, &message->payloads[index - FIRST_PAYLOAD].move, &why);
    } else if (ok) {
        ok = read_alert(map.data, &message->payloads[index - FIRST_PAYLOAD].alert, &why);
    }
    msgpack_unpacked_destroy(&map);
    return ok || FAIL(err, why.kind, why.code, "%s is unreadable: %s",
                      index == IDENTITY ? "the identity" : "a payload", why.message);
}

bool teleop_decode(const struct teleop_frame *frames, size_t count, struct teleop_message *message,
                   struct error *err)
{
    if (count <= TYPE || count > TELEOP_MAX_FRAMES) {
        return FAIL(err, ERROR_INVALID, "bad_frame", "it has %zu frames, and a message has 3 to %d",
                    count, TELEOP_MAX_FRAMES);
    }
    if (frames[FIRST_GAP].length > 0 || (count > SECOND_GAP && frames[SECOND_GAP].length > 0)) {
        return FAIL(err, ERROR_INVALID, "bad_frame", "its %s frame is not empty",
                    frames[FIRST_GAP].length ? "second" : "fourth");
    }
    if (frames[TYPE].length != 1 || (uint8_t)frames[TYPE].bytes[0] > TELEOP_ALERT) {
        return FAIL(err, ERROR_INVALID, "bad_frame", "its type is not one byte, 0 or 1");
    }
    message->type = (enum teleop_type)frames[TYPE].bytes[0];
    message->count = count > FIRST_PAYLOAD ? count - FIRST_PAYLOAD : 0;

    bool ok = read_frame(frames, IDENTITY, message, err);
    for (size_t index = FIRST_PAYLOAD; ok && index < count; index++) {
        ok = read_frame(frames, index, message, err);
    }
    return ok;
}

static int append(void *buffer, const char *bytes, size_t length)
{
    buffer_append(buffer, bytes, length);
    return 0;
}

static void pack_text(msgpack_packer *packer, const char *text)
{
    msgpack_pack_str_with_body(packer, text, strlen(text));
}

/* Each of our maps has two members. */
static msgpack_packer begin_map(struct buffer *frame, const char *first_key)
{
    msgpack_packer packer = { frame, append };

    msgpack_pack_map(&packer, 2);
    pack_text(&packer, first_key);
    return packer;
}

static void write_move(struct buffer *frame, const struct teleop_move *move)
{
    msgpack_packer packer = begin_map(frame, "Vector2");

    begin_map(frame, "X");
    msgpack_pack_float(&packer, (float)move->x);
    pack_text(&packer, "Y");
    msgpack_pack_float(&packer, (float)move->y);
    pack_text(&packer, "PressedKeys");
    pack_text(&packer, move->keys);
}

static void write_alert(struct buffer *frame, const struct teleop_alert *alert)
{
    msgpack_packer packer = begin_map(frame, "Timestamp");

    msgpack_pack_int64(&packer, alert->time_s);
    pack_text(&packer, "Message");
    pack_text(&packer, alert->message);
}

size_t teleop_encode(const struct teleop_message *message, struct buffer frames[TELEOP_MAX_FRAMES])
{
    memset(frames, 0, TELEOP_MAX_FRAMES * sizeof *frames);

    msgpack_packer packer = begin_map(&frames[IDENTITY], "Id");
    pack_text(&packer, message->sender.id);
    pack_text(&packer, "Name");
    pack_text(&packer, message->sender.name);
    buffer_append(&frames[TYPE], &(uint8_t){ (uint8_t)message->type }, 1);
    for (size_t i = 0; i < message->count; i++) {
        if (message->type == TELEOP_MOVE) {
            write_move(&frames[FIRST_PAYLOAD + i], &message->payloads[i].move);
        } else {
            write_alert(&frames[FIRST_PAYLOAD + i], &message->payloads[i].alert);
        }
    }
    return message->count ? FIRST_PAYLOAD + message->count : SECOND_GAP;
}

bool teleop_is_neutral(const struct teleop_move *move)
{
    return move->x == 0 && move->y == 0 && !move->keys[strspn(move->keys, "| ")];
}
