/* The subcommands of `bandada`, which the table in ground/cli/main.c points to. Each gets the
 * command line with its own name as argv[0], and returns the exit status. */
#pragma once

int command_up(int argc, char **argv);
int command_sim(int argc, char **argv);
int command_import(int argc, char **argv);
int command_site(int argc, char **argv);
int command_field(int argc, char **argv);
int command_request(int argc, char **argv);
int command_trial(int argc, char **argv);
int command_dry_run(int argc, char **argv);
int command_fleet(int argc, char **argv);
int command_for_mission(int argc, char **argv);
int command_for_vehicles(int argc, char **argv);
int command_user(int argc, char **argv);
int command_token(int argc, char **argv);
int command_enrol(int argc, char **argv);
int command_nginx_conf(int argc, char **argv);
int command_broker_conf(int argc, char **argv);
int command_doctor(int argc, char **argv);
int command_backup(int argc, char **argv);
int command_restore(int argc, char **argv);
int command_discover(int argc, char **argv);
int command_drive(int argc, char **argv);
int command_blackbox(int argc, char **argv);
int command_measurements(int argc, char **argv);
int command_shots(int argc, char **argv);
