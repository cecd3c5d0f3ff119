# The stem's batch norm as it comes.
trunk: {instance_norm: 0}
