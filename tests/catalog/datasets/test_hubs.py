from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count

import pytest

from inspect_widesearch._util.paths import cache_dir
from inspect_widesearch.catalog import load_dataset, load_problems
from inspect_widesearch.catalog.datasets import hubs, write_plain, write_sealed
from inspect_widesearch.errors import InputError
from support.hubs import serve_hub
from support.own_tasks import FERRIES, LIBRARIES, MEDALS, edit_record, write_deep
from support.shared import DATASET, needs_shared

REPOSITORY = {"modelscope": "bytedance-community/WideSearch", "huggingface": "ByteDance-Seed/WideSearch"}
PROBLEMS = {"ferries": FERRIES, "more": replace(FERRIES, id="more")}
both_hubs = pytest.mark.parametrize("name", REPOSITORY)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    write_plain(tmp_path / "plain", PROBLEMS.values())
    write_sealed(
        tmp_path / "ko", [LIBRARIES, replace(LIBRARIES, id="second", labels={"tier": "medium"}), MEDALS]
    )
    with serve_hub() as hub:
        for repository in REPOSITORY.values():
            hub.publish(repository, tmp_path / "plain")
        hub.publish("Minbyul/Ko-widesearch", tmp_path / "ko")
        for variable in ("MODELSCOPE_ENDPOINT", "HF_ENDPOINT"):
            monkeypatch.setenv(variable, hub.url)
        for variable in ("MODELSCOPE_HOME", "MODELSCOPE_CACHE", "HF_HOME"):
            monkeypatch.setenv(variable, str(tmp_path / "home"))
        # Hugging Face's client makes some requests of its own to the address it read on import.
        monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", hub.url)
        template = hub.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", template)
        yield hub


@both_hubs
def test_a_second_run_needs_no_hub(hub, name):
    first = load_dataset(name)
    hub.requests.clear()
    assert load_dataset(name) == first
    assert hub.requests == []
    assert first.problems == PROBLEMS
    assert first.location == f"{name}:{REPOSITORY[name]}"


@needs_shared
def test_the_real_dataset_arrives_whole_through_modelscopes_paged_listing(hub):
    hub.publish(REPOSITORY["modelscope"], DATASET)
    assert load_dataset("modelscope").fingerprint == "385f6ffca653"
    assert sum("/tree" in path for path in hub.requests) > 1


def test_a_dataset_arrives_whole_through_hugging_faces_paged_listing(hub):
    assert load_problems("huggingface") == PROBLEMS
    assert sum("/tree" in path for path in hub.requests) > 1


@both_hubs
def test_a_download_cut_off_is_refused_and_the_next_run_fetches_only_the_rest(hub, name, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda seconds: None)  # The clients wait between their attempts.
    hub.cut_off = {"widesearch_gold/more.csv"}
    with pytest.raises(InputError, match="Run again to continue"):
        load_problems(name)
    hub.cut_off, hub.sent = set(), []
    assert load_problems(name) == PROBLEMS
    assert hub.sent == ["widesearch_gold/more.csv"]


@both_hubs
@pytest.mark.parametrize("lost", ["widesearch.jsonl", "widesearch_gold/more.csv"])
def test_a_listing_that_leaves_a_file_out_is_not_taken_for_the_dataset(hub, name, lost, monkeypatch):
    hub.unlisted = {lost}
    with pytest.raises(InputError, match=lost):
        load_problems(name)
    hub.unlisted = set()
    # The next run is a new process, which has not kept the listing in memory.
    monkeypatch.setattr("huggingface_hub._tree_cache._IN_MEMORY_TREE_CACHE", {})
    assert load_problems(name) == PROBLEMS


@both_hubs
def test_an_empty_listing_is_not_taken_for_the_dataset(hub, name):
    hub.repositories[REPOSITORY[name]] = {}
    with pytest.raises(InputError, match=r"lacks widesearch\.jsonl"):
        load_problems(name)


@both_hubs
def test_a_hub_without_the_repository_names_the_alternatives(hub, name):
    hub.repositories.clear()
    (other,) = set(REPOSITORY) - {name}
    with pytest.raises(InputError, match=f"`-T data={other}`, or `-T data=FOLDER`"):
        load_problems(name)


def test_modelscope_is_asked_again_when_it_is_busy(hub):
    hub.statuses = [429, 503]
    assert load_problems("modelscope") == PROBLEMS


def test_hugging_face_being_busy_is_named_as_the_cause(hub):
    hub.statuses = [429]
    with pytest.raises(InputError, match="Cause: 429 Too Many Requests"):
        load_problems("huggingface")
    assert load_problems("huggingface") == PROBLEMS


def test_modelscope_is_asked_for_no_more_files_once_it_has_stopped_sending(hub, monkeypatch):
    monkeypatch.setattr(hubs, "monotonic", count(1, hubs.ANSWER_SECONDS + 1).__next__)
    with pytest.raises(InputError, match="Run again to continue"):
        load_problems("modelscope")
    assert len(hub.sent) < len(hub.repositories[REPOSITORY["modelscope"]])


def test_hugging_face_is_not_waited_for_without_end(hub, monkeypatch):
    monkeypatch.setattr(hubs, "ANSWER_SECONDS", 0.1)
    hub.silent = True
    with pytest.raises(InputError, match="timed out"):
        load_problems("huggingface")


@both_hubs
def test_two_runs_that_share_a_cache_download_once(hub, name):
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(load_problems, [name, name])) == [PROBLEMS, PROBLEMS]
    assert len(hub.sent) == len(set(hub.sent))


def test_ko_widesearch_stays_sealed_on_disk(hub):
    dataset = load_dataset("huggingface", "ko_wide_search")
    assert dataset.sealed
    assert dataset.problems["medals"] == MEDALS
    stored = b"".join(path.read_bytes() for path in cache_dir().rglob("*") if path.is_file())
    assert LIBRARIES.canary.encode() in stored
    assert "솔빛도서관".encode() not in stored


def test_ko_widesearch_without_one_of_its_tiers_is_refused(hub):
    hub.unlisted = {"medium.jsonl"}
    with pytest.raises(InputError, match=r"medium\.jsonl"):
        load_dataset("huggingface", "ko_wide_search")


def test_a_download_that_later_loses_a_file_says_how_to_get_it_again(hub):
    load_dataset("huggingface", "ko_wide_search")
    next(cache_dir().rglob("hard.jsonl")).unlink()
    with pytest.raises(InputError, match=r"(?s)hard\.jsonl.*Delete .* to download it again"):
        load_dataset("huggingface", "ko_wide_search")


def test_a_record_that_cannot_be_read_is_named_and_the_download_is_kept(hub, tmp_path):
    edit_record(tmp_path / "ko/hard.jsonl", lambda record: record.pop("difficulty_tier"))
    hub.publish("Minbyul/Ko-widesearch", tmp_path / "ko")
    with pytest.raises(InputError, match=r"(?s)task medals: field `difficulty_tier`.*kept in") as error:
        load_dataset("huggingface", "ko_wide_search")
    assert "Run again" not in str(error.value)
    hub.requests.clear()
    edit_record(next(cache_dir().rglob("hard.jsonl")), lambda record: record.update(difficulty_tier="hard"))
    assert load_problems("huggingface", "ko_wide_search")["medals"] == MEDALS
    assert hub.requests == []


def test_deepwidesearch_arrives_whole_though_its_files_names_hold_spaces_and_quotes(hub, tmp_path):
    published = write_deep(tmp_path / "deep")
    hub.publish("AIDC-AI/DeepWideSearch", published)
    dataset = load_dataset("huggingface", "deep_wide_search")
    assert (len(dataset.problems), dataset.problems) == (2, load_problems(published))


def test_ko_widesearch_is_not_looked_for_on_modelscope(hub):
    with pytest.raises(InputError, match="-T data=huggingface"):
        load_dataset("modelscope", "ko_wide_search")
    assert hub.requests == []


def test_a_cache_that_cannot_be_made_names_the_variable(hub, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("WIDESEARCH_CACHE_DIR", str(tmp_path / "file"))
    with pytest.raises(InputError, match="WIDESEARCH_CACHE_DIR"):
        load_problems("huggingface")
