import pytest

pytest.register_assert_rewrite("cells", "faults", "host_contract")
