-- Any file of that day may have bounced off the log, or been set aside because of it.
-- With no stamp it is read again, and with no settings it is read whole even if it has grown.
UPDATE internal.files SET stamp = '', settings = '' WHERE day = @day
