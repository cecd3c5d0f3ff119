# Leave SigLIP 2 out.
experts: {joined: [w600k_mbf]}
