/* `bandada drive`: flies a vehicle manually from the keyboard. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>
#include <zmq.h>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/loop.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/config/options.h"
#include "core/ipc/client.h"
#include "core/ipc/net.h"
#include "core/mesh/message.h"
#include "core/teleop/socket.h"
#include "ground/cli/fly/discovery.h"
#include "ground/cli/shared/cli_audit.h"
#include "ground/cli/shared/commands.h"
#include "ground/cli/shared/server_folder.h"

#define PROGRAM "bandada drive"
#define SCHEME "tcp://"

/* A terminal does not report when a key is released, so a key counts as held until its auto-repeat
 * stops. The first repeat comes later than the others. */
enum { FIRST_HOLD_MS = 600, REPEAT_HOLD_MS = 150 };
enum {
    SEND_PERIOD_MS = 50,
    ASK_PERIOD_MS = 500,
    ANSWER_WITHIN_MS = 5000,
    SETTLE_MS = 300,
    SILENT_AFTER_MS = 2000,
    CALL_TIMEOUT_MS = 5000
};

struct controller {
    char address[64];
    char vehicle_key[TELEOP_KEY_LENGTH + 1]; /* "" if the vehicle needs no key */
    struct teleop_keys keys;
    void *socket;
    int discovery_fd;
    struct sockaddr_in vehicle;
    struct teleop_message message;
    int64_t held_until_ms;
    int64_t heard_ms; /* `heard_ms` and `first_heard_ms` are 0 until the vehicle answers */
    int64_t first_heard_ms;
    bool is_terminal;
    bool has_ended;
};

static bool make_key(const char *path, struct error *err)
{
    struct teleop_keys keys;

    zmq_curve_keypair(keys.public_key, keys.secret_key);
    if (access(path, F_OK) == 0) {
        return FAIL(err, ERROR_CONFLICT, "exists", "there is a %s already", path);
    }
    return file_replace_privately(path, keys.secret_key, err) &&
           printf("%s\n", keys.public_key) > 0;
}

static bool read_key(const char *path, struct teleop_keys *keys, struct error *err)
{
    struct buffer text = { 0 };
    struct error why;
    bool ok = file_read(path, BUFSIZ, &text, err);

    text_copy(keys->secret_key, sizeof keys->secret_key, ok ? text.data : "");
    buffer_free(&text);
    return ok && ((teleop_check_key(keys->secret_key, &why) &&
                   zmq_curve_public(keys->public_key, keys->secret_key) == 0) ||
                  FAIL(err, ERROR_INVALID, "bad_key", "%s %s", path, why.message));
}

/* Asks the ground for the vehicle's address and key. We then connect with the ground's own key, so
 * this works only on the server. */
static bool look_up_vehicle(struct controller *controller, int64_t id, struct error *err)
{
    json_t *fleet = ipc_call(&IPC_GROUND, "fleet", NULL, CALL_TIMEOUT_MS, err);
    const json_t *drones = json_object_get(fleet, "drones");
    struct mesh_key key;

    for (size_t i = 0; i < json_array_size(drones); i++) {
        const json_t *drone = json_array_get(drones, i);
        if (json_integer_at(drone, "droneId") == id) {
            text_copy(controller->address, sizeof controller->address,
                      json_text_at(drone, "teleop"));
            text_copy(controller->vehicle_key, sizeof controller->vehicle_key,
                      json_text_at(drone, "teleopKey"));
        }
    }
    bool ok = json_discard(fleet) && mesh_key_read(MESH_KEY_FILE, &key, err) &&
              (*controller->address || FAIL(err, ERROR_NOT_FOUND, "no_teleop",
                                            "the ground knows no address of vehicle %d", (int)id));
    controller->keys = ok ? teleop_keys_of(&key, MESH_GROUND_ID) : controller->keys;
    cli_audit_record(ok, err);
    return ok;
}

static void press(struct controller *controller, int letter)
{
    char *keys = controller->message.payloads[0].move.keys;
    char name[8] = { (char)toupper(letter) };

    if (letter == ' ') {
        text_copy(name, sizeof name, "SPACE");
    }
    if (letter == ' ' || isalnum(letter)) {
        controller->held_until_ms =
            monotonic_ms() + (strcmp(keys, name) == 0 ? REPEAT_HOLD_MS : FIRST_HOLD_MS);
        text_copy(keys, sizeof name, name);
    }
}

/* If several bytes arrive together, they count only if they are repeats of one key. Anything else
 * is an arrow key's sequence or pasted text. */
static void read_keyboard(struct controller *controller)
{
    char typed[BUFSIZ] = "";
    ssize_t count = read(STDIN_FILENO, typed, controller->is_terminal ? sizeof typed - 1 : 1);

    controller->has_ended = count <= 0;
    if (count > 0 && strspn(typed, (char[]){ *typed, '\0' }) == (size_t)count) {
        press(controller, (unsigned char)*typed);
    }
}

static void show_alerts_and_state(struct controller *controller)
{
    const char *clear_line = controller->is_terminal ? "\r\033[K" : "";
    struct teleop_message heard = { 0 };
    struct error err;
    int connection;

    while (teleop_receive(controller->socket, &heard, &connection, &err) != TELEOP_NOTHING) {
        controller->heard_ms = monotonic_ms();
        controller->first_heard_ms =
            controller->first_heard_ms ? controller->first_heard_ms : controller->heard_ms;
        for (size_t i = 0; heard.type == TELEOP_ALERT && i < heard.count; i++) {
            discovery_make_printable(heard.payloads[i].alert.message);
            printf("%s%s\n", clear_line, heard.payloads[i].alert.message);
        }
    }
    json_t *state = discovery_receive(controller->discovery_fd);
    if (state && controller->first_heard_ms) {
        printf("%s%s: %s%s at %.1f m, battery %.0f%%%s", clear_line, json_text_at(state, "Name"),
               json_text_at(state, "mode"),
               json_is_true(json_object_get(state, "landed")) ? ", landed," : "",
               json_number_value(json_object_get(state, "height")),
               json_number_value(json_object_get(state, "battery")),
               controller->is_terminal ? "" : "\n");
    }
    json_decref(state);
    fflush(stdout);
}

static bool drive(struct controller *controller, struct error *err)
{
    int64_t started_ms = monotonic_ms();
    int64_t ask_ms = 0;

    while (!loop_stopping() && !controller->has_ended) {
        /* From a pipe, the next key is read only after the previous key's hold time. */
        bool takes_keys = controller->first_heard_ms &&
                          monotonic_ms() - controller->first_heard_ms > SETTLE_MS &&
                          monotonic_ms() - controller->heard_ms < SILENT_AFTER_MS &&
                          (controller->is_terminal || !*controller->message.payloads[0].move.keys);
        struct pollfd keyboard = { takes_keys ? STDIN_FILENO : -1, POLLIN, 0 };
        loop_wait(&keyboard, 1, INT64_C(1000) * SEND_PERIOD_MS);
        if (!takes_keys && controller->is_terminal) {
            /* Keys typed while the link is down must not move the vehicle later. */
            tcflush(STDIN_FILENO, TCIFLUSH);
        }
        if (keyboard.revents) {
            read_keyboard(controller);
        } else if (monotonic_ms() >= controller->held_until_ms) {
            *controller->message.payloads[0].move.keys = '\0';
        }
        teleop_send(controller->socket, &controller->message);
        if (monotonic_ms() >= ask_ms) {
            ask_ms = monotonic_ms() + ASK_PERIOD_MS;
            discovery_ask(controller->discovery_fd, &controller->vehicle);
        }
        show_alerts_and_state(controller);
        if (monotonic_ms() - (controller->heard_ms ? controller->heard_ms : started_ms) >
            ANSWER_WITHIN_MS) {
            return FAIL(
                err, ERROR_UNAVAILABLE, "no_answer",
                "%s does not answer: it is out of reach, has another controller, or lacks our key",
                controller->address);
        }
    }
    return true;
}

static bool connect_and_drive(struct controller *controller, struct error *err)
{
    void *context = memory_require(zmq_ctx_new());
    struct termios saved;
    bool ok = net_parse_address(controller->address + strlen(SCHEME), &controller->vehicle, err) &&
              (controller->discovery_fd = discovery_open(err)) >= 0 &&
              (controller->socket =
                   teleop_connect(context, controller->address, &controller->keys,
                                  *controller->vehicle_key ? controller->vehicle_key : NULL, err));

    controller->message =
        (struct teleop_message){ teleop_identity_of(&controller->keys, "The terminal"), TELEOP_MOVE,
                                 .count = 1 };
    controller->is_terminal = ok && tcgetattr(STDIN_FILENO, &saved) == 0;
    if (controller->is_terminal) {
        struct termios raw = saved;
        raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
        tcsetattr(STDIN_FILENO, TCSAFLUSH, &raw);
        printf("W A S D move, Space and C climb and descend, Q and E turn.\n"
               "T takes off, L lands, M measures, R gives the vehicle back to the fleet.\n"
               "Ctrl-C quits, and leaves the vehicle holding.\n");
    }
    fprintf(stderr, "Connecting to %s.\n", controller->address);
    loop_catch_signals();
    ok = ok && drive(controller, err);
    if (controller->is_terminal) {
        tcsetattr(STDIN_FILENO, TCSAFLUSH, &saved);
        printf("\n");
    }
    zmq_close(controller->socket);
    zmq_ctx_term(context);
    return ok;
}

int command_drive(int argc, char **argv)
{
    const char *data = NULL;
    const char *key = NULL;
    const char *vehicle_key = NULL;
    const char *target = NULL;
    const struct option_row rows[] = {
        SERVER_FOLDER_OPTION(data),
        { "key", OPTION_TEXT, &key, "FILE", .help = "your secret key, when you give an address" },
        { "vehicle-key", OPTION_TEXT, &vehicle_key, "KEY",
          "the vehicle's teleopKey, from GET /drone", .check = teleop_check_key },
    };
    const struct program_usage usage = {
        PROGRAM,
        "Flies a vehicle from the keyboard. On the server, give its id; elsewhere, its address.\n"
        "`new-key --key FILE` writes a secret key, and prints the public key to add to the\n"
        "vehicles' controllers.txt.",
        rows,
        COUNT_OF(rows),
        "ID | tcp://HOST:PORT | new-key",
        .operand = &target,
    };
    static struct controller controller;
    int64_t id;
    struct error err;

    options_parse(&usage, argc, argv);
    if (strcmp(target, "new-key") == 0 && key) {
        return program_status(make_key(key, &err), &err);
    }
    if (text_to_integer(target, &id)) {
        server_folder_enter(data, PROGRAM);
        return program_status(
            look_up_vehicle(&controller, id, &err) && connect_and_drive(&controller, &err), &err);
    }
    if (strncmp(target, SCHEME, strlen(SCHEME)) != 0 || !key != !vehicle_key) {
        options_refuse(PROGRAM, "expected an id, new-key with --key, or an address with both --key "
                                "and --vehicle-key or neither");
    }
    text_copy(controller.address, sizeof controller.address, target);
    text_copy(controller.vehicle_key, sizeof controller.vehicle_key,
              vehicle_key ? vehicle_key : "");
    return program_status((!key || read_key(key, &controller.keys, &err)) &&
                              connect_and_drive(&controller, &err),
                          &err);
}
