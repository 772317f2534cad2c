"""Every policy for saving files. None of them loses anything of the user's."""
