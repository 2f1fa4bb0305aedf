pytest_plugins = ["tests.support.quick", "tests.support.servers", "tests.support.stacks"]
