/* Batches of results, their transfer in pieces, and the results that wait on board. */
#include "core/base/file.h"
#include "core/base/random.h"
#include "core/results/transfer.h"
#include "tests/support/unit.h"
#include "vehicle/radio/outbox.h"
#include "vehicle/radio/result_queue.h"

static const struct mesh_position HERE = { { 37.0947123, -2.3584456 }, 40.25, 540.25 };

static struct result reading_of(uint32_t sequence, double value)
{
    return (struct result){
        RESULT_READING,
        7,
        1000000001,
        .reading = { 1750000000000 + INT64_C(1000) * sequence, HERE, 3.25, sequence, "irradiance",
                     "W/m2", value, 20, 0.451 },
    };
}

TEST(every_kind_of_result_comes_back_exactly)
{
    const struct result results[] = {
        reading_of(1, 920.3893),
        reading_of(2, -1.234567e-30),
        { RESULT_SHOT, 7, 4,
          .shot = { 1750000000500, HERE, -1.5, -90, 359.99, 42, "DSC00042.JPG" } },
        reading_of(3, 0),
        { RESULT_DONE, 7, 4, .done = { 1750000009000, 3, 1 } },
        reading_of(1, READING_LARGEST_VALUE),
        { RESULT_DONE, 8, 4, .done = { 1750000010000, 0, 0 } },
    };
    struct result back[BATCH_MAX_RESULTS];
    struct batch batch;

    assert_int_equal(batch_pack(results, 7, &batch), 6); /* the last is of another mission */
    assert_int_equal(batch_unpack(&batch, back), 6);
    for (size_t i = 0; i < 6; i++) {
        assert_int_equal(back[i].kind, results[i].kind);
        assert_int_equal(back[i].point_id, results[i].point_id);
        if (results[i].kind == RESULT_READING) {
            assert_near(back[i].reading.value, results[i].reading.value, 0);
            assert_near(back[i].reading.spread, 0.451, 0);
            assert_near(back[i].reading.position.point.longitude_deg, -2.3584456, 0);
            assert_int_equal(back[i].reading.sequence, results[i].reading.sequence);
            assert_int_equal(back[i].reading.time_ms, results[i].reading.time_ms);
            assert_string_equal(back[i].reading.unit, "W/m2");
        }
    }
    assert_string_equal(back[2].shot.file, "DSC00042.JPG");
    assert_near(back[2].shot.yaw_deg, 359.99, 0);
    assert_int_equal(back[2].shot.image_index, 42);
    assert_int_equal(back[4].done.reading_count, 3);
    assert_int_equal(back[4].done.shot_count, 1);
}

TEST(a_damaged_batch_and_a_value_out_of_range_are_refused)
{
    struct result result = reading_of(1, 5);
    struct result back[BATCH_MAX_RESULTS];
    struct batch batch;

    batch_pack(&result, 1, &batch);
    for (size_t i = 0; i < batch.length; i++) {
        batch.bytes[i] ^= 1;
        assert_int_equal(batch_unpack(&batch, back), 0);
        batch.bytes[i] ^= 1;
    }
    result.reading.position.point.latitude_deg = 91;
    batch_pack(&result, 1, &batch);
    assert_int_equal(batch_unpack(&batch, back), 0);
    result = reading_of(0, 5);
    batch_pack(&result, 1, &batch);
    assert_int_equal(batch_unpack(&batch, back), 0);
}

TEST(a_result_that_the_ground_would_refuse_does_not_block_the_queue)
{
    struct result results[] = { reading_of(1, 5), reading_of(2, 6), reading_of(3, 7) };
    struct result back[BATCH_MAX_RESULTS];
    struct result_queue queue;

    results[1].reading.position.altitude_m = 2e6;
    result_queue_open(&queue, (struct text_store){ 0 });
    for (size_t i = 0; i < 3; i++) {
        result_queue_add(&queue, &results[i]);
    }
    result_queue_piece(&queue, MESH_BATCH_BLOCK);
    assert_int_equal(batch_unpack(&queue.sender.batch, back), 2);
    assert_near(back[1].reading.value, 7, 0);
    result_queue_release(&queue);
}

TEST(an_outbox_of_format_1_opens_whole)
{
    static struct outbox outbox;
    const struct mesh_measurement *second = &outbox.results[1].measurement;
    struct buffer file = { 0 };
    struct error err;

    assert_succeeds(file_read("tests/formats/1/outbox", 1000, &file, &err), err);
    outbox_open(&outbox, (struct text_store){ .saved = file.data });
    assert_int_equal(outbox.count, 2);
    assert_true(outbox_has_measurement(&outbox, 1, 4) && outbox_has_measurement(&outbox, 1, 5));
    assert_int_equal(second->time_ms, 1798756994120);
    assert_near(second->value, 814.9767, 0);
    assert_near(second->spread, 50.1, 1e-9);
    assert_near(second->position.point.longitude_deg, -2.357297, 1e-9);
    assert_string_equal(second->unit, "W/m2");
    outbox_release(&outbox);
    buffer_free(&file);
}

TEST(a_full_batch_ends_between_two_moments)
{
    struct result results[99];
    struct batch batch;

    for (uint32_t i = 0; i < 99; i++) {
        results[i] = reading_of(i + 1, i % 2 ? 1.234567 : -987654.3);
        results[i].reading.time_ms = 1750000000000 + i / 9 * INT64_C(1000);
    }
    size_t count = batch_pack(results, 99, &batch);
    assert_in_range(count, 45, BATCH_MAX_RESULTS);
    assert_int_equal(count % 9, 0);
}

/* The receiver forgets everything once, as a ground does when it restarts. */
TEST(a_batch_crosses_a_lossy_radio_in_pieces_of_any_size)
{
    struct random random = random_seeded(1);
    struct result results[BATCH_MAX_RESULTS];
    struct result back[BATCH_MAX_RESULTS];

    for (uint32_t i = 0; i < BATCH_MAX_RESULTS; i++) {
        results[i] = reading_of(i + 1, 1000 * random_fraction(&random));
    }
    for (size_t count = 1; count <= BATCH_MAX_RESULTS; count++) {
        struct batch_sender sender;
        struct batch_receiver receiver = { 0 };
        size_t packed = batch_pack(results, count, &sender.batch);
        batch_sender_begin(&sender);
        for (int turn = 0; !receiver.batch.id || receiver.missing; turn++) {
            struct mesh_message message = {
                MESH_RESULT_PIECE,
                .result_piece = batch_sender_piece(&sender, 8 + random_below(&random, 60)),
            };
            uint8_t datagram[MESH_MAX_DATAGRAM];
            assert_in_range(turn, 0, 150);
            assert_true(mesh_decode(datagram, mesh_encode(&message, datagram), &message));
            batch_sender_note_sent(&sender, &message.result_piece);
            receiver = turn == 15 ? (struct batch_receiver){ 0 } : receiver;
            if (random_fraction(&random) > 0.3 &&
                batch_receiver_take(&receiver, &message.result_piece) &&
                random_fraction(&random) > 0.3) {
                batch_sender_note_missing(&sender, receiver.missing);
            }
        }
        assert_int_equal(batch_unpack(&receiver.batch, back), packed);
    }
}

TEST(a_piece_that_does_not_lie_on_whole_blocks_of_its_batch_is_refused)
{
    const struct mesh_result_piece pieces[] = {
        { 1, 100, 12, .length = 8 },
        { 1, 100, 0, .length = 7 },
        { 1, MESH_MAX_BATCH + 8, 64, .length = 8 },
        { 1, 100, UINT32_MAX, .length = 8 },
    };

    for (size_t i = 0; i < sizeof pieces / sizeof *pieces; i++) {
        struct mesh_message message = { MESH_RESULT_PIECE, .result_piece = pieces[i] };
        uint8_t datagram[MESH_MAX_DATAGRAM];
        assert_false(mesh_decode(datagram, mesh_encode(&message, datagram), &message));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_result_comes_back_exactly),
        cmocka_unit_test(a_damaged_batch_and_a_value_out_of_range_are_refused),
        cmocka_unit_test(a_result_that_the_ground_would_refuse_does_not_block_the_queue),
        cmocka_unit_test(an_outbox_of_format_1_opens_whole),
        cmocka_unit_test(a_full_batch_ends_between_two_moments),
        cmocka_unit_test(a_batch_crosses_a_lossy_radio_in_pieces_of_any_size),
        cmocka_unit_test(a_piece_that_does_not_lie_on_whole_blocks_of_its_batch_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
