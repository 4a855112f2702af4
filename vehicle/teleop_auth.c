#include "vehicle/teleop_auth.h"

#include <string.h>
#include <zmq.h>

#include "core/base/file.h"
#include "core/base/log.h"
#include "core/base/memory.h"
#include "core/base/text.h"

/* The frames of a request, as ZeroMQ's RFC 27 (ZAP) defines them. */
enum { VERSION, REQUEST_ID, DOMAIN, ADDRESS, IDENTITY, MECHANISM, CLIENT_KEY, FRAME_COUNT };
enum { KEY_BYTES = 32, MAX_FILE_BYTES = 1 << 20 };

void *teleop_auth_open(void *context)
{
    void *teleop_auth = memory_require(zmq_socket(context, ZMQ_REP));

    zmq_bind(teleop_auth, "inproc://zeromq.zap.01");
    return teleop_auth;
}

static bool is_listed(const char *key, const char *path)
{
    struct buffer text = { 0 };
    struct error err;
    bool found = false;

    if (file_read(path, MAX_FILE_BYTES, &text, &err)) {
        char *rest = text.data + text_bom_length(text.data, text.length);
        for (char *line; !found && (line = strsep(&rest, "\r\n"));) {
            found = strncmp(line + strspn(line, " \t"), key, TELEOP_KEY_LENGTH) == 0;
        }
    }
    buffer_free(&text);
    return found;
}

static bool admits(const char *key, const char *address, const char *ground_key, const char *path)
{
    static char last_refused[TELEOP_KEY_LENGTH + 1]; /* so that retries are logged only once */
    bool is_known = strcmp(key, ground_key) == 0 || is_listed(key, path);

    if (!is_known && strcmp(key, last_refused) != 0) {
        log_warning("a controller at %s is refused: %s does not have its key, %s", address, path,
                    key);
        text_copy(last_refused, sizeof last_refused, key);
    }
    return is_known;
}

void teleop_auth_serve(void *teleop_auth, const char *ground_key, const char *path)
{
    char frames[FRAME_COUNT][256] = { 0 };
    int lengths[FRAME_COUNT] = { 0 };

    while (zmq_recv(teleop_auth, frames[VERSION], sizeof *frames - 1, ZMQ_DONTWAIT) >= 0) {
        char key[TELEOP_KEY_LENGTH + 1] = "";
        for (size_t i = REQUEST_ID; i < FRAME_COUNT; i++) {
            memset(frames[i], 0, sizeof *frames);
            lengths[i] = zmq_recv(teleop_auth, frames[i], sizeof *frames - 1, ZMQ_DONTWAIT);
        }
        if (lengths[CLIENT_KEY] == KEY_BYTES) {
            zmq_z85_encode(key, (const uint8_t *)frames[CLIENT_KEY], KEY_BYTES);
        }
        bool is_admitted = *key && admits(key, frames[ADDRESS], ground_key, path);
        const char *const reply[] = {
            "1.0", frames[REQUEST_ID], is_admitted ? "200" : "400", "", "", ""
        };
        for (size_t i = 0; i < COUNT_OF(reply); i++) {
            zmq_send(teleop_auth, reply[i], strlen(reply[i]),
                     i + 1 < COUNT_OF(reply) ? ZMQ_SNDMORE : 0);
        }
    }
}
