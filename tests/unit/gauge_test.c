/* The battery gauge, against simulated packs. */
#include <math.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "tests/support/unit.h"
#include "vehicle/battery/gauge.h"
#include "vehicle/sim/pack_model.h"

enum { ENDURANCE_S = 1000 };

#define LIPO(cells) ((struct pack){ cells, PACK_LIPO })
#define NO_SETTING ((struct pack){ 0 })

struct bench {
    struct pack setting;
    struct pack_model pack;
    struct gauge gauge;
    char disk[256];
    bool is_disk_failing;
    bool is_idling; /* armed on the ground */
    int64_t now_ms;
    int64_t boot_ms;
};

static void run_at_once(void *context, struct job *job)
{
    (void)context;
    job->run(job);
    job->finish(job);
}

static bool save(void *context, const char *text)
{
    struct bench *bench = context;

    if (!bench->is_disk_failing) {
        text_copy(bench->disk, sizeof bench->disk, text);
    }
    return !bench->is_disk_failing;
}

/* A load of 0 is at rest, 1 is a hover, and 1.3 is a climb. Returns the level. */
static double run(struct bench *bench, int seconds, double load)
{
    for (int i = 0; i < seconds; i++) {
        bench->now_ms += 1000;
        pack_model_step(&bench->pack, load, 1);

        const struct flight_state state = {
            .armed = load > 0 || bench->is_idling,
            .landed_state = load > 0 ? MAV_LANDED_STATE_IN_AIR : MAV_LANDED_STATE_ON_GROUND,
            .down_m_s = load > 1.25 ? -2.5 : 0,
            .battery_pct = floor(100 * bench->pack.counted),
            .battery_v = pack_model_reading_v(&bench->pack),
            .uptime_ms = bench->now_ms - bench->boot_ms,
        };
        gauge_hear(&bench->gauge, bench->now_ms, &state);
        gauge_tend(&bench->gauge, bench->now_ms);
    }
    return gauge_level_pct(&bench->gauge);
}

static void restart_program(struct bench *bench)
{
    gauge_init(&bench->gauge, bench->setting,
               (struct text_store){ { run_at_once, NULL }, save, bench, .saved = bench->disk });
}

static void reboot_autopilot(struct bench *bench)
{
    bench->boot_ms = bench->now_ms;
    pack_model_restart_count(&bench->pack);
}

static void fit_pack(struct bench *bench, double used)
{
    bench->pack.config.used = used;
    bench->pack = pack_model_new(bench->pack.config, ENDURANCE_S);
    reboot_autopilot(bench);
}

static double power_up(struct bench *bench, struct pack setting, struct pack_model_config config)
{
    *bench = (struct bench){ setting, pack_model_new(config, ENDURANCE_S), .now_ms = 60000 };
    restart_program(bench);
    gauge_set_endurance(&bench->gauge, ENDURANCE_S);
    return run(bench, 5, 0);
}

static void assert_warning(const struct bench *bench, enum battery_warning warning)
{
    assert_int_equal(gauge_warning(&bench->gauge), warning);
}

/* Only the time flown can tell anything about this pack. */
static const struct pack_model_config BLIND = { .missed_current = 1, .is_voltage_stuck = true };

TEST(a_healthy_pack_keeps_its_level_under_load)
{
    for (int i = 0; i < PACK_CHEMISTRY_COUNT * 5 * 3; i++) {
        const struct pack pack = { (int[]){ 3, 4, 6, 8, 12 }[i % 5], i / 15 };
        bool is_li_ion = pack.chemistry == PACK_LI_ION;
        double error = 0.02 * (i % 3 - 1);
        struct bench bench;
        double start_pct = power_up(
            &bench, pack,
            (struct pack_model_config){ pack, is_li_ion ? 0.4 : 0.25, .voltage_error = error });

        assert_true(start_pct >= (i % 3 == 1 ? 100 : 90));
        for (int flown_pct = 10; flown_pct <= 70; flown_pct += 10) {
            run(&bench, 20, 1.3);
            run(&bench, 40, 1);
            assert_true(run(&bench, 40, 1.1) >= start_pct - flown_pct - 3);
            assert_warning(&bench, BATTERY_WARNING_NONE);
        }
        double landed_pct = run(&bench, 1, 1);
        assert_near(run(&bench, 60, 0), landed_pct, 1);
        assert_warning(&bench, BATTERY_WARNING_NONE);
    }
}

TEST(a_dead_or_weak_current_sensor_leaves_the_time_flown)
{
    struct bench bench;

    power_up(&bench, LIPO(3), BLIND);
    assert_near(run(&bench, 600, 1), 40, 1);
    assert_warning(&bench, BATTERY_WARNING_NO_CURRENT);
    power_up(&bench, LIPO(3), (struct pack_model_config){ .missed_current = 0.4 });
    assert_near(run(&bench, 600, 1), 40, 1);
    assert_warning(&bench, BATTERY_WARNING_LITTLE_CURRENT);
}

TEST(the_count_is_believed_when_it_is_the_worst)
{
    struct bench bench;

    power_up(&bench, LIPO(3), (struct pack_model_config){ .is_voltage_stuck = true });
    gauge_set_endurance(&bench.gauge, 2 * ENDURANCE_S);
    assert_near(run(&bench, 600, 1), 40, 1);
    run(&bench, 20, 0);
    reboot_autopilot(&bench);
    assert_near(run(&bench, 5, 0), 40, 1);
    assert_near(run(&bench, 100, 1), 30, 2);
}

TEST(the_voltage_shows_a_worn_pack_before_it_is_empty)
{
    struct bench bench;

    power_up(&bench, LIPO(6), (struct pack_model_config){ LIPO(6), .wear = 0.4 });
    while (run(&bench, 1, 1) > 30) {
    }
    assert_true(bench.pack.charge > 0.17);
    assert_warning(&bench, BATTERY_WARNING_LOW_VOLTAGE);
}

TEST(a_used_pack_is_never_overrated_by_a_monitor_that_reads_high)
{
    for (int charge_pct = 10; charge_pct <= 70; charge_pct += 5) {
        struct bench bench;
        struct pack_model_config config = { LIPO(6), .used = 1 - charge_pct / 100.0 };

        assert_true(power_up(&bench, LIPO(6), config) >= charge_pct - 28);
        config.voltage_error = 0.02;
        assert_near(power_up(&bench, LIPO(6), config), charge_pct, 4);
        assert_warning(&bench, BATTERY_WARNING_NOT_FULL);
    }
}

TEST(no_pack_has_a_level_until_it_is_named)
{
    for (int i = 0; i < PACK_CHEMISTRY_COUNT * 12 * 2; i++) {
        const struct pack_model_config config = { { 3 + i / 2 % 12, i / 24 }, .used = i % 2 };
        struct bench bench;

        assert_true(isnan(power_up(&bench, NO_SETTING, config)));
        assert_warning(&bench, BATTERY_WARNING_UNNAMED_PACK);
        bench.setting = config.pack;
        restart_program(&bench);
        assert_near(run(&bench, 1, 0), 100 * bench.pack.charge, 0);
    }
}

TEST(a_pack_that_is_named_late_keeps_only_its_own_record)
{
    struct bench bench;

    power_up(&bench, LIPO(3), BLIND);
    run(&bench, 500, 1);
    run(&bench, 20, 0);
    bench.setting = NO_SETTING;
    restart_program(&bench);
    assert_true(isnan(run(&bench, 5, 0)));
    gauge_set_pack(&bench.gauge, LIPO(3));
    assert_near(run(&bench, 5, 0), 50, 1);
    gauge_set_pack(&bench.gauge, LIPO(4));
    assert_near(run(&bench, 1, 0), 0, 0);
    assert_warning(&bench, BATTERY_WARNING_NOT_FULL);
}

/* The charge is gone while the sag is still being measured, so the flight does not show it. */
TEST(a_pack_that_lands_empty_loses_its_level_at_rest)
{
    struct bench bench;

    power_up(&bench, LIPO(6), (struct pack_model_config){ LIPO(6), .sag_v = 0.1 });
    run(&bench, 20, 1.3);
    bench.pack.charge = 0.08;
    assert_true(run(&bench, 15, 1) > 60);
    assert_true(run(&bench, 1, 0) < 60);
    assert_true(run(&bench, 10, 0) < 20);
    assert_warning(&bench, BATTERY_WARNING_LOW_VOLTAGE);
    restart_program(&bench);
    assert_true(run(&bench, 60, 0) < 20);
}

TEST(a_voltage_that_cannot_be_judged_makes_the_level_unknown)
{
    struct bench bench;

    assert_true(isnan(power_up(&bench, LIPO(4), (struct pack_model_config){ .pack = LIPO(6) })));
    assert_warning(&bench, BATTERY_WARNING_WRONG_PACK);
    assert_true(
        isnan(power_up(&bench, LIPO(4), (struct pack_model_config){ .voltage_error = -1 })));
    assert_warning(&bench, BATTERY_WARNING_NO_VOLTAGE);
}

TEST(the_time_flown_survives_a_restart_and_a_reboot)
{
    struct bench bench;

    power_up(&bench, LIPO(3), BLIND);
    run(&bench, 320, 1);
    restart_program(&bench);
    assert_near(run(&bench, 180, 1), 50, 1);
    run(&bench, 20, 0);
    restart_program(&bench);
    assert_near(run(&bench, 5, 0), 50, 1);
    reboot_autopilot(&bench);
    assert_near(run(&bench, 5, 0), 50, 1);
}

TEST(a_full_pack_ends_a_cautious_guess_about_a_pack_that_had_barely_flown)
{
    struct bench bench;

    power_up(&bench, LIPO(4), (struct pack_model_config){ LIPO(4), .sag_v = 0.2 });
    run(&bench, 8, 1.3);
    bench.disk[0] = '\0';
    restart_program(&bench);
    run(&bench, 2, 1.3);
    assert_true(run(&bench, 120, 0) < 90);
    fit_pack(&bench, 0);
    assert_near(run(&bench, 5, 0), 100, 1);
}

TEST(an_old_record_is_checked_even_if_the_motors_are_already_armed)
{
    for (int is_full = 0; is_full <= 1; is_full++) {
        struct bench bench;

        power_up(&bench, LIPO(6), (struct pack_model_config){ .pack = LIPO(6) });
        run(&bench, 300, 1);
        bench.is_disk_failing = true;
        run(&bench, 60, 0);
        fit_pack(&bench, is_full ? 0 : 0.7);
        run(&bench, 5, 0);
        bench.is_idling = true;
        restart_program(&bench);
        assert_near(run(&bench, 1, 0), is_full ? 100 : 15, is_full ? 0 : 15);
    }
}

/* The disk keeps a record from the air, so all the time since that record counts as flown. */
TEST(a_full_pack_ends_a_low_level_although_the_voltage_does_not_rise)
{
    for (int chemistry = 0; chemistry < PACK_CHEMISTRY_COUNT; chemistry++) {
        const struct pack pack = { 6, chemistry };
        struct bench bench;

        power_up(&bench, pack, (struct pack_model_config){ .pack = pack });
        run(&bench, 3, 1);
        bench.is_disk_failing = true;
        run(&bench, 400, 0);
        run(&bench, 1, 1);
        bench.is_disk_failing = false;
        restart_program(&bench);
        run(&bench, 3, 1);
        assert_true(run(&bench, 60, 0) < 65);
        fit_pack(&bench, 0);
        assert_near(run(&bench, 5, 0), 100, 0);
        assert_warning(&bench, BATTERY_WARNING_NONE);
    }
}

TEST(a_reboot_never_raises_the_level_of_a_used_pack)
{
    for (int i = 0; i < PACK_CHEMISTRY_COUNT * 20; i++) {
        const struct pack pack = { 6, i / 20 };
        struct bench bench;

        power_up(&bench, pack, (struct pack_model_config){ pack, .voltage_error = 0.02 });
        run(&bench, 40 + 20 * (i % 20), 1);
        double landed_pct = run(&bench, 120, 0);
        reboot_autopilot(&bench);
        assert_true(run(&bench, 5, 0) <= landed_pct);
    }
}

TEST(a_power_cycle_resets_the_level_only_with_another_pack)
{
    struct bench bench;

    power_up(&bench, LIPO(4), (struct pack_model_config){ LIPO(4), .missed_current = 1 });
    run(&bench, 500, 1);
    assert_near(run(&bench, 300, 0), 50, 1);
    reboot_autopilot(&bench);
    restart_program(&bench);
    assert_near(run(&bench, 5, 0), 50, 1);

    fit_pack(&bench, 0.7);
    restart_program(&bench);
    assert_true(run(&bench, 5, 0) <= 30);
    fit_pack(&bench, 0);
    restart_program(&bench);
    assert_near(run(&bench, 5, 0), 100, 0);

    /* The computer has a supply of its own, and the flight was short. */
    run(&bench, 60, 1);
    assert_near(run(&bench, 60, 0), 94, 1);
    fit_pack(&bench, 0);
    assert_near(run(&bench, 5, 0), 100, 0);
}

TEST(a_failing_disk_never_makes_the_level_too_high)
{
    for (int is_in_the_air = 0; is_in_the_air <= 1; is_in_the_air++) {
        struct bench bench;

        power_up(&bench, LIPO(6), (struct pack_model_config){ LIPO(6), .missed_current = 1 });
        run(&bench, 60, 1);
        run(&bench, 60, 0);
        bench.is_disk_failing = true;
        fit_pack(&bench, 0.3);
        run(&bench, 150, 0);
        run(&bench, 100, 1);
        run(&bench, 30, is_in_the_air);
        restart_program(&bench);
        assert_in_range(run(&bench, 1, is_in_the_air), 10, 100 * bench.pack.charge);
    }
}

TEST(a_damaged_record_is_ignored)
{
    static const char *const damaged[] = {
        "6S-LiPo 0 100 50 50 100 1 23 1000 50 600",
        "6S-LiPo 0 nan 50 50 100 1 23 1000 50 600 0 1\n",
        "6S-LiPo 99 100 50 50 100 1 23 1000 50 600 0 1\n",
        "6S-LiPo 0 100 50 50 100 1 23 0 50 600 0 1\n",
        "0S-LiPo 0 100 50 50 100 1 23 1000 50 600 0 1\n",
        "",
    };
    struct pack_record record;

    assert_true(pack_record_parse("6S-LiPo 0 100 50 50 100 1 23 1000 50 600 0 1\n", &record));
    for (size_t i = 0; i < COUNT_OF(damaged); i++) {
        assert_false(pack_record_parse(damaged[i], &record));
    }
}

TEST(a_pack_is_named_by_its_cells_and_chemistry)
{
    static const char *const bad[] = { "6S", "LiPo", "1S-LiPo", "15S-LiPo", "6S-NiMH", "" };
    struct pack pack;
    struct error err;

    assert_true(pack_parse("12s-li-ion", &pack, &err));
    assert_string_equal(pack_name(pack).text, "12S-Li-ion");
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_false(pack_parse(bad[i], &pack, &err));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_healthy_pack_keeps_its_level_under_load),
        cmocka_unit_test(a_dead_or_weak_current_sensor_leaves_the_time_flown),
        cmocka_unit_test(the_count_is_believed_when_it_is_the_worst),
        cmocka_unit_test(the_voltage_shows_a_worn_pack_before_it_is_empty),
        cmocka_unit_test(a_used_pack_is_never_overrated_by_a_monitor_that_reads_high),
        cmocka_unit_test(no_pack_has_a_level_until_it_is_named),
        cmocka_unit_test(a_pack_that_is_named_late_keeps_only_its_own_record),
        cmocka_unit_test(a_pack_that_lands_empty_loses_its_level_at_rest),
        cmocka_unit_test(a_voltage_that_cannot_be_judged_makes_the_level_unknown),
        cmocka_unit_test(the_time_flown_survives_a_restart_and_a_reboot),
        cmocka_unit_test(a_full_pack_ends_a_cautious_guess_about_a_pack_that_had_barely_flown),
        cmocka_unit_test(an_old_record_is_checked_even_if_the_motors_are_already_armed),
        cmocka_unit_test(a_full_pack_ends_a_low_level_although_the_voltage_does_not_rise),
        cmocka_unit_test(a_reboot_never_raises_the_level_of_a_used_pack),
        cmocka_unit_test(a_power_cycle_resets_the_level_only_with_another_pack),
        cmocka_unit_test(a_failing_disk_never_makes_the_level_too_high),
        cmocka_unit_test(a_damaged_record_is_ignored),
        cmocka_unit_test(a_pack_is_named_by_its_cells_and_chemistry),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
