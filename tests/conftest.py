"""What the quick subset leaves out beside the tests marked one by one, and a lighter `gc`."""

import gc

import pytest

# A module that has one of these starts processes, or reads the public studies.
SLOW_TOOLS = {"multiprocessing", "running", "shared_path", "shared_study", "subprocess"}
# These take several seconds each, in simulations or in whole analyses.
SLOW_MODULES = {
    "commands/test_subtypes_command",
    "comparison/test_summary",
    "embeddings/test_contract",
    "evaluation/test_corrected_batches",
    "export/test_outcomes",
    "export/test_replication",
    "export/test_report",
    "export/test_same_numbers",
    "export/test_scores",
    "export/test_script",
    "export/test_subtypes",
    "geometry/test_large",
    "groups/test_calibration",
    "groups/test_suggestions",
    "jobs/test_scheduler",
    "prediction/test_predict_outputs",
    "ranking/test_lists",
    "reading/test_properties",
    "selection/test_findings",
    "selection/test_outcome",
    "selection/test_saved_groups",
    "storage/test_erasing",
    "subtypes/test_causes",
    "subtypes/test_cells",
    "subtypes/test_one_verdict",
    "transfer/test_replication",
}
# These take most of the time of a module that is otherwise quick.
SLOW_TESTS = {
    "test_3900_and_4100_cells_give_alike_pictures",
    "test_a_column_a_group_subtypes_and_a_panel_can_be_frozen",
    "test_any_changed_part_is_refused_or_still_gives_sound_answers",
    "test_any_matrix_gives_finite_values_or_a_reason",
    "test_any_small_matrix_gets_a_finite_verdict",
    "test_any_small_matrix_gets_finite_pictures",
    "test_chance_pairs_are_rarely_named",
    "test_confidence_and_expected_accuracy_hold_where_classes_overlap",
    "test_correlated_genes_deceive_camera_alone_but_not_both_tests",
    "test_estimator_checks_pass",
    "test_it_outlasts_rereading_export_and_the_copied_script",
    "test_null_genes_keep_their_level_where_a_naive_test_does_not",
    "test_shuffled_labels_give_chance_and_no_confidence",
    "test_the_command_writes_every_table_and_resumes",
    "test_the_estimator_passes_scikit_learns_checks",
    "test_the_quoted_accuracy_is_not_inflated_but_the_winners_own_is",
    "test_the_second_process_computes_nothing_and_gets_the_same",
    "test_three_samples_against_many_are_not_trusted_like_many",
    "test_twenty_unrelated_columns_are_rarely_blamed",
}

# The libraries and the tests stay to the end, yet each full collection would go through them all.
gc.set_threshold(50_000)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        module = f"{item.path.parent.name}/{item.path.stem}"
        is_listed = module in SLOW_MODULES or item.originalname in SLOW_TESTS
        if is_listed or SLOW_TOOLS & vars(item.module).keys():
            item.add_marker("slow")


def pytest_collection_finish():
    gc.freeze()
